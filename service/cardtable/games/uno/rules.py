"""The rules that a table may choose."""

from typing import Annotated, Literal

from pydantic import Field

from cardtable.games.immutable import frozen
from cardtable.games.step import Rules, TargetScore
from cardtable.input.fields import NUMBER, spelled

_Draw = Literal["one", "until_playable", "none"]
_WildDrawFour = Literal["strict", "challenge", "free"]
_Stacking = Literal["off", "same", "up"]


@frozen
class UnoRules(Rules):
    target_score: TargetScore = 500
    hand_size: Annotated[int, Field(ge=1, le=20), NUMBER] = 7
    draw: Annotated[_Draw, spelled(_Draw)] = "one"
    must_play: bool = False
    refill: bool = True
    wild_draw_four: Annotated[_WildDrawFour, spelled(_WildDrawFour)] = "strict"
    stacking: Annotated[_Stacking, spelled(_Stacking)] = "off"
    seven_zero: bool = False
    jump_in: bool = False
    uno_penalty: Annotated[int, Field(ge=0, le=10), NUMBER] = 2


def stalling_rule(rules: UnoRules) -> str | None:
    return "draw" if rules.draw == "none" else None
