"""What all moves have, and the moves that games share."""

from dataclasses import MISSING, fields
from functools import cache
from typing import Any, Literal

from cardtable.games.immutable import frozen
from cardtable.input.fields import SeatId


@frozen
class Move:
    type: str
    seat: SeatId


@frozen
class Pass(Move):
    """End the turn without playing."""

    type: Literal["pass"] = "pass"


@frozen
class NextRound(Move):
    """Shuffle all the cards and deal the match's next round."""

    type: Literal["next_round"] = "next_round"


@cache
def _required_fields(kind: Any) -> frozenset[str]:
    return frozenset(field.name for field in fields(kind) if field.default is MISSING)


def move_fields(move: Move) -> dict[str, Any]:
    """A move as it is sent: without the optional fields that it does not use."""
    kind: Any = type(move)
    required = _required_fields(kind)
    return {name: value for name, value in vars(move).items() if value is not None or name in required}
