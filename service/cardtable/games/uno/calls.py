"""Calling UNO: just before the play that leaves one card, with it, or late. And being caught."""

from cardtable.games.model import Seat
from cardtable.games.objections import Objection, not_available
from cardtable.games.uno import events, house
from cardtable.games.uno.cards import UnoCard
from cardtable.games.uno.state import UnoState, UnoStep
from cardtable.games.uno.turns import draw

_NO_CALL = not_available(
    "UNO is called once: with the play that leaves one card, or just before or after it."
)
_NO_CATCH = not_available("No other seat has failed to call UNO.")


def is_due(state: UnoState, seat: Seat, card: UnoCard) -> bool:
    """Whether playing this card of the seat's hand needs the call."""
    return _is_next(state, seat) and not house.moves_hands(state, seat, card)


def _is_next(state: UnoState, seat: Seat) -> bool:
    return len(state.hands[seat]) == 2 and state.rules.uno_penalty > 0


def after_play(step: UnoStep, before: UnoState, seat: Seat, card: UnoCard, called: bool) -> None:
    if is_due(before, seat, card) and seat not in before.called_early:
        step.emit(events.UnoCalled(seat=seat) if called else events.SeatExposed(seat=seat))


def check_late_call(state: UnoState, seat: Seat) -> Objection | None:
    return None if state.exposed == seat else _NO_CALL


def check_call(state: UnoState, seat: Seat) -> Objection | None:
    early = seat == state.match.active and _is_next(state, seat) and seat not in state.called_early
    return None if early else check_late_call(state, seat)


def call(step: UnoStep, seat: Seat) -> None:
    if step.state.exposed != seat:
        step.emit(events.EarlyCallNoted(seat=seat))
    step.emit(events.UnoCalled(seat=seat))


def check_catch(state: UnoState, seat: Seat) -> Objection | None:
    return _NO_CATCH if state.exposed in (None, seat) else None


def catch(step: UnoStep, catcher: Seat, exposed: Seat) -> None:
    step.emit(events.UnoCaught(seat=exposed, catcher=catcher))
    draw(step, exposed, step.state.rules.uno_penalty, "caught")
