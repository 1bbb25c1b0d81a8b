"""The house rules, each in one place. The plain rules in `checks` and `effects` call them."""

from cardtable.games.model import Seat
from cardtable.games.objections import Objection
from cardtable.games.step import Step
from cardtable.games.uno.cards import UnoCard
from cardtable.games.uno.events import HandsMoved
from cardtable.games.uno.moves import UnoPlay
from cardtable.games.uno.state import UnoState

# jump_in


def jumps_in(state: UnoState, card: UnoCard) -> bool:
    """While nothing is pending, the top card's twin may be played out of turn."""
    return (
        state.rules.jump_in
        and card.color is not None
        and card.label == state.discard[0].label
        and not (state.wild or state.drawn or state.penalty)
    )


# stacking


def answers_penalty(state: UnoState, card: UnoCard) -> bool:
    if state.rules.stacking == "off":
        return False
    raises_it = state.rules.stacking == "up" and card.value == "wild_draw_four"
    return raises_it or card.value == state.discard[0].value


def penalties_wait(state: UnoState) -> bool:
    """Whether the next seat gets to answer a penalty, instead of drawing it at once."""
    return state.rules.stacking != "off"


# seven_zero

TARGET_REQUIRED = Objection("TargetRequired", "A 7 swaps hands: name another seat as its target.")


def moves_hands(state: UnoState, card: UnoCard, cards_left: int) -> bool:
    return state.rules.seven_zero and card.value in ("7", "0") and cards_left > 0


def needs_target(state: UnoState, seat: Seat, card: UnoCard) -> bool:
    return card.value == "7" and moves_hands(state, card, len(state.hands[seat]) - 1)


def check_target(state: UnoState, move: UnoPlay, card: UnoCard) -> Objection | None:
    lacks_target = needs_target(state, move.seat, card) and move.target in (None, move.seat)
    return TARGET_REQUIRED if lacks_target else None


def move_hands(step: Step[UnoState], seat: Seat, card: UnoCard, target: Seat | None) -> None:
    state = step.state
    if card.value == "7" and target:
        step.emit(HandsMoved(to={seat: target, target: seat}))
    else:
        step.emit(HandsMoved(to={giver: state.next_after(giver) for giver in state.match.seats}))
