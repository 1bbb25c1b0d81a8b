"""docs/speed.md and its chart, drawn from each section's latest results, which figures.json keeps."""

import re
from collections.abc import Sequence

import orjson

from bench.chart import chart
from bench.report import figure_tables, ratio_table
from bench.results import Figures, Ratio, Result
from bench.run import ROOT, Failed
from bench.sections import SECTIONS

_PAGE = ROOT / "docs" / "speed.md"
_CHART = ROOT / "docs" / "images" / "speed.svg"
_KEPT = ROOT / "bench" / "figures.json"


def update(section: str, found: Sequence[Result], machine: str) -> None:
    """Replaces one section's figures, and keeps the others'."""
    kept = orjson.loads(_KEPT.read_bytes()) | {section: [result._asdict() for result in found]}
    kept = {name: kept[name] for name in SECTIONS if name in kept}
    results = [(Ratio if "label" in fields else Figures)(**fields) for name in kept for fields in kept[name]]
    _KEPT.write_bytes(orjson.dumps(kept, option=orjson.OPT_APPEND_NEWLINE))
    parts = {
        "ratios": ratio_table(results, for_page=True),
        "machine": machine,
        "figures": figure_tables(results, for_page=True),
    }
    page = _PAGE.read_text(encoding="utf-8")
    for name, text in parts.items():
        between = re.search(rf"<!-- {name} -->(.*?)<!-- /{name} -->", page, re.DOTALL)
        if between is None:
            raise Failed(f"{_PAGE.name} has lost its '{name}' markers")
        page = f"{page[: between.start(1)]}\n\n{text}\n\n{page[between.end(1) :]}"
    _PAGE.write_text(page, encoding="utf-8")
    _CHART.write_text(chart([result for result in results if isinstance(result, Ratio)]), encoding="utf-8")
