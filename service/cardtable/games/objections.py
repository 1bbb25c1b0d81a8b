"""Why a move is not legal: cheap enough to raise against every candidate while moves are listed."""

from collections.abc import Mapping
from string import Formatter
from typing import Any, NamedTuple

from cardtable.errors import Refused
from cardtable.games.model import Seat, Status
from cardtable.games.wording import spoken


class _Sentence(Formatter):
    """`{value!t}` is the value as a title, such as Draw Two."""

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return spoken(value) if conversion == "t" else value


class Objection(NamedTuple):
    """Why a move is not legal. The text is formatted only if it is sent, and no fact is a hidden card."""

    code: str
    template: str
    facts: Mapping[str, object] = {}

    def error(
        self, seat: Seat | None = None, active: Seat | None = None, names: Mapping[Seat, str] | None = None
    ) -> Refused:
        """`{seat}` and `{active}` in the template are the mover and the seat whose turn it is."""
        roles = {"seat": seat, "active": active}
        seats = {role: letter for role, letter in roles.items() if letter and f"{{{role}}}" in self.template}
        named = {role: (names or {}).get(letter, letter) for role, letter in seats.items()}
        detail = _Sentence().format(self.template, **self.facts, **named)
        return Refused(self.code, detail, {"params": {**seats, **self.facts}})


def _not_playing(status: Status, why: str) -> tuple[Status, Objection]:
    return status, Objection("NotPlaying", why, {"status": status})


NOT_PLAYING: Mapping[Status, Objection] = dict(
    [
        _not_playing("waiting", "The game has not started: the table is waiting for players."),
        _not_playing("playing", "The round is still being played."),
        _not_playing("round_over", "The round is over: the only move is next_round."),
        _not_playing("finished", "The game is finished."),
    ]
)
SEAT_IS_OUT = Objection("SeatIsOut", "{seat} is out of the game.")
NOT_YOUR_TURN = Objection("NotYourTurn", "It is {active}'s turn, not {seat}'s.")
# Each has one text for a card that is buried, another seat's, or not in the game.
CARD_NOT_IN_HAND = Objection("CardNotInHand", "That card is not in {seat}'s hand.")
NO_SUCH_CARD = (CARD_NOT_IN_HAND.code, "CardNotAvailable")


def not_available(why: str) -> Objection:
    return Objection("MoveNotAvailable", why)


def table_full(why: str, **facts: object) -> Objection:
    return Objection("TableFull", why, facts)


def unreadable_card(code: str, suggestion: str | None) -> Objection:
    why = "That card could not be read: it is neither a label nor the id of a card within {seat}'s reach."
    if suggestion is None:
        return Objection(code, why)
    return Objection(code, why + " Did you mean '{suggestion}'?", {"suggestion": suggestion})
