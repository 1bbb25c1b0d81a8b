"""UNO's moves."""

from dataclasses import replace
from typing import Annotated, Literal

from cardtable.games.immutable import frozen
from cardtable.games.moves import Enter, Leave, Move, NextRound, Pass
from cardtable.games.uno.cards import ColorName, color_named_by
from cardtable.input.cards import CardName
from cardtable.input.fields import OMITTED_IF_NULL, SeatId


@frozen
class UnoPlay(Move):
    """Play a card. A wild card with no `color` waits in the hand for a `color` or `cancel` move."""

    type: Literal["play"] = "play"
    card: CardName
    color: Annotated[ColorName | None, OMITTED_IF_NULL] = None
    target: Annotated[SeatId | None, OMITTED_IF_NULL] = None
    uno: Annotated[bool | None, OMITTED_IF_NULL] = None


@frozen
class ChooseColor(Move):
    """Name the colour of a pending wild card, which completes its play."""

    type: Literal["color"] = "color"
    color: ColorName
    uno: Annotated[bool | None, OMITTED_IF_NULL] = None


@frozen
class Cancel(Move):
    """Take back a pending wild card."""

    type: Literal["cancel"] = "cancel"


@frozen
class Draw(Move):
    """Draw from the supply, or take a pending penalty."""

    type: Literal["draw"] = "draw"


@frozen
class Challenge(Move):
    """Claim that the Wild Draw Four just played was not fair."""

    type: Literal["challenge"] = "challenge"


@frozen
class CallUno(Move):
    """Call UNO late, before being caught, or just before playing the last card but one."""

    type: Literal["uno"] = "uno"


@frozen
class Catch(Move):
    """Catch the exposed seat, which did not call UNO."""

    type: Literal["catch"] = "catch"


@frozen
class HiddenPlay(Move):
    """Another seat's pending wild card, as the log shows it."""

    type: Literal["play"] = "play"
    card: None


UnoMove = (
    UnoPlay | ChooseColor | Cancel | Draw | Pass | Challenge | CallUno | Catch | NextRound | Leave | Enter
)


def with_label_color(move: UnoPlay) -> UnoPlay:
    """A label such as `b-wild` names the colour, unless the move gives its own."""
    color = move.color or color_named_by(move.card)
    return move if color == move.color else replace(move, color=color)
