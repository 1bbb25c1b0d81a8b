"""What is written for a table's new version: its row, and what is derived from it."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from cardtable import games, tables
from cardtable.errors import Refused
from cardtable.store.rows import Append, Checkpoint, Row, Summary
from cardtable.tables.codec import write_checkpoint, write_entry
from cardtable.tables.due import next_due
from cardtable.tables.events import Rewound
from cardtable.tables.table import Table

CHECKPOINT_EVERY = 100
# A few bytes of a record can deal 1,000 cards, and its whole log is held until it commits.
MOST_DRAFT_BYTES = 32 * 1024 * 1024


class RetryKey(NamedTuple):
    """Hashes of an idempotency key, and of the caller, path and body that it came with."""

    key_hash: str
    request_hash: str


@cache
def release() -> str:
    """Marks checkpoints. It hashes the code that shapes them, as two releases may share a version number."""
    folders = [Path(package.__path__[0]) for package in (games, tables)]
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def summary_of(table: Table) -> Summary:
    due, charter = next_due(table), table.charter
    return Summary(table.id, charter.game, charter.preset, table.status, table.created_at, due and due.at)


def _same_summary(table: Table, before: Table | None) -> bool:
    return (
        before is not None
        and (table.id, table.status) == (before.id, before.status)
        and next_due(table) == next_due(before)
    )


class Draft:
    """An append in the making."""

    __slots__ = ("_bytes", "_checkpoints", "_rows", "tables")

    def __init__(self) -> None:
        self._bytes = 0
        self._rows: list[Row] = []
        self._checkpoints: list[Checkpoint] = []
        self.tables: dict[str, Table] = {}  # The latest version of each.

    def add(self, table: Table) -> None:
        self.tables[table.id] = table
        self._rows.append(Row(table.id, table.version, table.last.at, write_entry(table)))
        self._bytes += len(self._rows[-1].entry)
        if self._bytes > MOST_DRAFT_BYTES:
            most = MOST_DRAFT_BYTES // 1024 // 1024
            raise Refused(
                "BodyTooLarge", f"The first {table.version:,} moves make over {most} MiB of events."
            )
        is_round_number = table.version and table.version % CHECKPOINT_EVERY == 0
        if is_round_number or isinstance(table.last.events[0], Rewound):
            self._checkpoints.append(Checkpoint(table.id, table.version, release(), write_checkpoint(table)))

    def finish(self, key: RetryKey | None, before: Table | None) -> Append:
        """The key goes on the last row. A summary is written only if it differs from that of `before`."""
        if key:
            self._rows[-1] = self._rows[-1]._replace(key_hash=key.key_hash, request_hash=key.request_hash)
        summaries = [summary_of(table) for table in self.tables.values() if not _same_summary(table, before)]
        return Append(self._rows, summaries, self._checkpoints)
