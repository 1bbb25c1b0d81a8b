"""Skip-Bo's moves."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from cardtable.games.immutable import frozen
from cardtable.games.moves import Leave, Move, NextRound, Pass
from cardtable.games.skipbo.rules import PILES
from cardtable.input.cards import CardName
from cardtable.input.fields import NUMBER, fault


def _check_pile(pile: int) -> int:
    if not 0 <= pile < PILES:
        raise fault(f"There is no such pile: the piles are numbered 0 to {PILES - 1}.")
    return pile


PileNumber = Annotated[
    int, Field(json_schema_extra={"minimum": 0, "maximum": PILES - 1}), NUMBER, AfterValidator(_check_pile)
]


@frozen
class SkipBoPlay(Move):
    """Put a hand card, or the top of a stock or discard pile of the seat's side, on a building pile."""

    type: Literal["play"] = "play"
    card: CardName
    pile: PileNumber


@frozen
class SkipBoDiscard(Move):
    """Put a hand card on one of the seat's discard piles, which ends the turn."""

    type: Literal["discard"] = "discard"
    card: CardName
    pile: PileNumber


SkipBoMove = SkipBoPlay | SkipBoDiscard | Pass | NextRound | Leave
