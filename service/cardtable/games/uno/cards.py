"""UNO's cards and what they score."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal, NamedTuple, get_args

from cardtable.games.cards import Card, Labels
from cardtable.games.immutable import frozen
from cardtable.input.fields import spelled

Color = Literal["red", "yellow", "green", "blue"]
ColorName = Annotated[Color, spelled(Color)]
Value = Literal[
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "skip", "reverse", "draw_two", "wild", "wild_draw_four"
]

COLORS: tuple[Color, ...] = get_args(Color)
WILD_VALUES: tuple[Value, ...] = ("wild", "wild_draw_four")
PENALTIES = {"draw_two": 2, "wild_draw_four": 4}


@frozen
class UnoCard(Card):
    """A wild card's `color` is always null: the chosen colour belongs to the table."""

    color: Color | None
    value: Value


@cache
def spoken(word: str) -> str:
    return word.replace("_", " ").title()


class Face(NamedTuple):
    color: Color | None
    value: Value


FACES = {
    f"{spoken(color)} {spoken(value)}": Face(color, value)
    for color in COLORS
    for value in get_args(Value)
    if value not in WILD_VALUES
}
FACES |= {spoken(value): Face(None, value) for value in WILD_VALUES}

LABELS = Labels(
    FACES,
    {
        f"{color} {short}": f"{spoken(color)} Draw Two"
        for color in COLORS
        for short in ("+2", "draw 2", "plus 2")
    }
    | dict.fromkeys(("wild +4", "wild draw 4", "wild plus 4", "+4", "draw four", "draw 4"), "Wild Draw Four"),
)


def make_card(card_id: str, label: str) -> UnoCard:
    color, value = FACES[label]
    return UnoCard(id=card_id, label=label, color=color, value=value)


def standard_deck(rules: object) -> Iterator[str]:
    for label, (color, value) in FACES.items():
        yield from [label] * (4 if color is None else 1 if value == "0" else 2)


def points(card: UnoCard) -> int:
    if card.color is None:
        return 50
    return int(card.value) if card.value.isdigit() else 20
