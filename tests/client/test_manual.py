import re
import shutil

from mypy import api as mypy

from tests.support.manual import ROOT, code_blocks

# With --strict, an ignore that hides no error is itself one.
NARROWING = """
from typing import assert_type

def check(snapshot: cardtable.Snapshot, table: cardtable.Table) -> None:
    assert snapshot.state
    snapshot.state.builds  # type: ignore[union-attr]
    if snapshot.game == "skipbo":
        assert_type(snapshot, cardtable.SkipBoSnapshot)
        assert_type(snapshot.rules.wild_cards, int)
        for event in snapshot.last.events:
            event.pile  # type: ignore[union-attr]
            if event.type == "CardBuilt":
                assert_type(event.card.value, int | None)
    table.play(keep_wilds)
    cardtable.play("uno", [keep_wilds, "smart", first_move])
    cardtable.Cleint  # type: ignore[attr-defined]
"""


def test_the_examples_run(url, capsys):
    exec("\n".join(code_blocks("python.md", "python", url)), {})
    outcome, *plays, refusal = capsys.readouterr().out.splitlines()
    assert outcome in ("A won", "A lost")
    assert len(plays) >= 7
    assert all(re.fullmatch(r"\d+ [AB] [A-Z][\w ]+", line) for line in plays)
    assert refusal == "CardNotInHand That card is not in A's hand."


def test_the_examples_pass_a_strict_type_check(tmp_path):
    blocks = [*code_blocks("python.md", "python"), code_blocks("strategies.md", "python")[0], NARROWING]
    (tmp_path / "examples.py").write_text("\n".join(blocks))
    if (ROOT / ".mypy_cache").exists():  # From `make lint`. It saves most of the time.
        shutil.copytree(ROOT / ".mypy_cache", tmp_path / "cache")
    report, errors, status = mypy.run(
        ["--strict", "--cache-dir", str(tmp_path / "cache"), str(tmp_path / "examples.py")]
    )
    assert status == 0, report + errors
