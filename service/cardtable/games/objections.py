"""Why a move is not legal: cheap enough to raise against every candidate while moves are listed."""

from collections.abc import Mapping
from typing import NamedTuple

from cardtable.errors import Refused
from cardtable.games.model import Seat


class Objection(NamedTuple):
    """Why a move is not legal. The text is formatted only if it is sent."""

    code: str
    template: str
    values: tuple[object, ...] = ()

    def error(self, seat: Seat, active: Seat | None, names: Mapping[Seat, str]) -> Refused:
        """`{seat}` and `{active}` in the template are the mover and the seat whose turn it is."""
        detail = self.template.format(*self.values, seat=names[seat], active=names.get(active or ""))
        return Refused(self.code, detail)


NOT_YOUR_TURN = Objection("NotYourTurn", "It is {active}'s turn, not {seat}'s.")
# One text for a card that another seat holds and for one that does not exist.
CARD_NOT_IN_HAND = Objection("CardNotInHand", "That card is not in {seat}'s hand.")


def not_available(why: str) -> Objection:
    return Objection("MoveNotAvailable", why)
