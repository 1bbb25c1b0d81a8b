"""Results as Markdown tables. The terminal's are aligned, and only they show the targets."""

from collections.abc import Sequence

from bench.results import NO_TARGET, Figures, Ratio, Result

_MEASURED = ("Measure", "Ratio", "Range", "By CPU time")
_JUDGED = ("Must reach", "Goal", "Verdict")


def ratio_table(results: Sequence[Result], *, for_page: bool = False) -> str:
    ratios = [result for result in results if isinstance(result, Ratio)]
    if for_page:
        return _compact(Figures(_MEASURED, list(map(_measured, ratios))))
    rows = [_measured(ratio) + _judged(ratio) for ratio in ratios]
    return _aligned(Figures(_MEASURED + _JUDGED, rows)) if rows else ""


def figure_tables(results: Sequence[Result], *, for_page: bool = False) -> str:
    table = _compact if for_page else _aligned
    return "\n\n".join(table(result) for result in results if isinstance(result, Figures))


def _measured(ratio: Ratio) -> list[str]:
    return [
        ratio.label,
        f"{ratio.value:.2f}",
        f"{min(ratio.by_round):.2f} to {max(ratio.by_round):.2f}",
        "" if ratio.by_cpu is None else f"{ratio.by_cpu:.2f}",
    ]


def _judged(ratio: Ratio) -> list[str]:
    if (ratio.must, ratio.goal) == NO_TARGET:
        return ["", "", ""]
    return [
        f"{'at most ' if ratio.lower_is_better else ''}{ratio.must:g}",
        f"{ratio.goal:g}",
        "goal" if ratio.reaches(ratio.goal) else "reached" if ratio.reaches(ratio.must) else "SHORT",
    ]


def _compact(figures: Figures) -> str:
    rule = ["---", *["---:"] * (len(figures.header) - 1)]
    return "\n".join(f"|{'|'.join(cells)}|" for cells in (figures.header, rule, *figures.rows))


def _aligned(figures: Figures) -> str:
    first, *rest = (max(3, *map(len, column)) for column in zip(figures.header, *figures.rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, cells, rest)])} |"
        for name, *cells in (figures.header, rule, *figures.rows)
    )
