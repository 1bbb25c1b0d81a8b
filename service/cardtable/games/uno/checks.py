"""Which moves are legal: the moment must offer the kind of move, and then its own check must pass."""

from collections.abc import Callable, Mapping
from functools import cache

from cardtable.games.model import Seat
from cardtable.games.objections import CARD_NOT_IN_HAND, NOT_YOUR_TURN, Objection, not_available
from cardtable.games.piles import find_card
from cardtable.games.uno import calls, house
from cardtable.games.uno.actions import ACTIONS
from cardtable.games.uno.cards import FACES, Color, UnoCard, Value
from cardtable.games.uno.moments import BARRED, moment_of
from cardtable.games.uno.moves import UnoMove
from cardtable.games.uno.state import UnoState

REFUSALS = {
    "ColorChoicePending": "A wild card waits for its colour. Send a color or cancel move first.",
    "NoPendingColor": "No wild card waits for a colour, so there is nothing to name or cancel.",
    "OnlyDrawnCard": "After a draw, the seat may play only the card that it drew.",
    "PenaltyPending": "The seat faces a penalty that this card does not answer.",
    "CardDoesNotMatch": "The card has neither the table's colour nor the top card's value.",
    "LastCardMustBeNumber": "Under last_card: number, a seat's only card must be a number to be played.",
    "WildDrawFourNotAllowed": "The hand holds a card of the table's colour.",
    "TargetRequired": "Under seven_zero, a 7 needs another seat as its target.",
    "BlockedSupply": "The supply is not refilled, and cannot cover the penalty.",
    "MustPlay": "Under must_play, a seat that can play may not draw or pass.",
}

_ONLY_DRAWN_CARD = Objection("OnlyDrawnCard", "After drawing, only the drawn card may be played.")
_MUST_PLAY = Objection("MustPlay", "{seat} holds a card that can be played, and at this table must play.")
_NO_DRAW_TURNS = not_available("This table has no ordinary draw turns.")

Check = Callable[[UnoState, Seat], Objection | None]


def refusal(state: UnoState, move: UnoMove) -> Objection | None:
    seat = move.seat
    if barred := BARRED[moment_of(state, seat)].get(move.type):
        return barred
    if move.type != "play":
        check = OWN_CHECKS.get(move.type)
        return check(state, seat) if check else None
    card = find_card(state.hands[seat], move.card)
    if card is None:
        return CARD_NOT_IN_HAND if seat == state.match.active else NOT_YOUR_TURN
    return check_card(state, seat, card) or house.check_target(state, seat, card, move.target)


def check_card(state: UnoState, seat: Seat, card: UnoCard) -> Objection | None:
    """Why the seat may not play this card of its hand, at a moment that offers a play."""
    if seat != state.match.active and not house.jumps_in(state, card):
        return NOT_YOUR_TURN
    if state.drawn and card.id != state.drawn.id:
        return _ONLY_DRAWN_CARD
    if state.penalty and not house.answers_penalty(state, card):
        why = "{card} does not answer the penalty of {count} cards that {seat} faces."
        return Objection("PenaltyPending", why, {"card": card.label, "count": state.penalty.cards})
    if card.label not in _matching_labels(state.color, state.discard[0].value):
        return _mismatch(state, card)
    if action := ACTIONS.get(card.value):
        return house.check_last_card(state, seat, card) or action.objection(state, seat, card)
    return None


def playable(state: UnoState, seat: Seat) -> list[UnoCard]:
    """The cards of the hand that pass `check_card`. It is spared wording why the others do not match."""
    matching = _matching_labels(state.color, state.discard[0].value)
    return [
        card for card in state.hands[seat] if card.label in matching and not check_card(state, seat, card)
    ]


@cache
def _matching_labels(color: Color | None, value: Value) -> frozenset[str]:
    """A card matches by the table's colour, by the top card's value, or by being wild."""
    return frozenset(
        label for label, face in FACES.items() if face.color in (color, None) or face.value == value
    )


def _mismatch(state: UnoState, card: UnoCard) -> Objection:
    top = state.discard[0]
    if top.color is None:
        why = "{card} does not match the chosen colour, {color!t}."
    else:
        why = "{card} matches neither the colour {color!t} nor the value {value!t}."
    return Objection("CardDoesNotMatch", why, {"card": card.label, "color": state.color, "value": top.value})


def _check_draw(state: UnoState, seat: Seat) -> Objection | None:
    if state.penalty:
        return None
    return _NO_DRAW_TURNS if state.rules.draw == "none" else _check_must_play(state, seat)


def _check_must_play(state: UnoState, seat: Seat) -> Objection | None:
    return _MUST_PLAY if state.rules.must_play and playable(state, seat) else None


OWN_CHECKS: Mapping[str, Check] = {
    "draw": _check_draw,
    "pass": _check_must_play,
    "uno": calls.check_call,
    "catch": calls.check_catch,
}
