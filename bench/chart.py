"""The ratios as bars that grow from 1 on a logarithmic scale, in SVG."""

from collections.abc import Sequence
from html import escape
from math import log2

from bench.results import Ratio

_WIDTH, _ROW = 880, 24
_VALUE_END, _ONE, _DOUBLING = 560, 720, 45
_TICKS = {"⅛": 1 / 8, "¼": 1 / 4, "½": 1 / 2, "1": 1, "2": 2, "4": 4, "8": 8}
_GROUPS = {"Speed: higher is better": False, "Cost: lower is better": True}
# It paints its own background, so it is legible also where the page's theme is not the system's.
_STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 }
line { stroke: #d1d9e0 }
.paper { fill: #fff } .bar { fill: #54aeff }
.heading, .value { font-weight: 700 } .value { text-anchor: end }
.tick { font-size: 12px; text-anchor: middle }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } line { stroke: #3d444d } .paper { fill: #0d1117 } .bar { fill: #1f6feb }
}
"""


def chart(ratios: Sequence[Ratio]) -> str:
    groups, top = [], 32
    for heading, lower_is_better in _GROUPS.items():
        group = [ratio for ratio in ratios if ratio.lower_is_better == lower_is_better]
        groups += [f'<g transform="translate(0 {top})">', *_group(heading, group), "</g>"]
        top += _ROW * (len(group) + 2)
    height = top - _ROW
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" viewBox="0 0 {_WIDTH} {height}">',
        "<title>cardtable's speed ratios</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="paper" width="{_WIDTH}" height="{height}" rx="8"/>',
        *groups,
        "</svg>\n",
    ]
    return "\n".join(parts)


def _group(heading: str, ratios: Sequence[Ratio]) -> list[str]:
    parts = [f'<text x="16" class="heading">{heading}</text>']
    for name, value in _TICKS.items():
        x = _x(value)
        line = f'<line x1="{x}" x2="{x}" y1="6" y2="{_ROW * len(ratios) + 6}"/>'
        parts.append(f'<text x="{x}" class="tick">{name}</text>{line}')
    for number, ratio in enumerate(ratios, 1):
        x, y = _x(ratio.value), _ROW * number
        parts.append(
            f'<text x="16" y="{y}">{escape(ratio.label)}</text>'
            f'<text x="{_VALUE_END}" y="{y}" class="value">{ratio.value:.2f}</text>'
            f'<rect class="bar" x="{min(x, _ONE) - 1}" y="{y - 12}" width="{abs(x - _ONE) + 2}" height="14"/>'
        )
    return parts


def _x(value: float) -> int:
    """A bar that is off the scale ends a little beyond it."""
    return _ONE + round(log2(min(max(value, 0.1), 10)) * _DOUBLING)
