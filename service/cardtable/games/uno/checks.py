"""Which moves are legal. Every check is here; nothing here changes the state."""

from functools import cache

from cardtable.games.model import Seat
from cardtable.games.objections import CARD_NOT_IN_HAND, NOT_YOUR_TURN, Objection, not_available
from cardtable.games.piles import find_card
from cardtable.games.uno import house
from cardtable.games.uno.cards import FACES, PENALTIES, Color, UnoCard, Value, spoken
from cardtable.games.uno.moves import UnoMove, UnoPlay
from cardtable.games.uno.state import UnoState

REFUSALS = {
    "ColorChoicePending": "A wild card waits for its colour. Send a color or cancel move first.",
    "NoPendingColor": "No wild card waits for a colour, so there is nothing to name or cancel.",
    "OnlyDrawnCard": "After a draw, the seat may play only the card that it drew.",
    "PenaltyPending": "The seat faces a penalty that this card does not answer.",
    "CardDoesNotMatch": "The card has neither the table's colour nor the top card's value.",
    "WildDrawFourNotAllowed": "The hand holds a card of the table's colour.",
    "TargetRequired": "Under seven_zero, a 7 needs another seat as its target.",
    "BlockedSupply": "The supply is not refilled, and cannot cover the penalty.",
    "MustPlay": "Under must_play, a seat that can play may not draw or pass.",
}

COLOR_CHOICE_PENDING = Objection(
    "ColorChoicePending", "{active} must first choose a colour for the wild card."
)
NO_PENDING_COLOR = Objection("NoPendingColor", "No wild card is waiting for a colour.")
ONLY_DRAWN_CARD = Objection("OnlyDrawnCard", "After drawing, only the drawn card may be played.")
MUST_PLAY = Objection("MustPlay", "{seat} holds a card that can be played, and at this table must play.")


def refusal(state: UnoState, move: UnoMove) -> Objection | None:
    if move.seat != state.match.active and not _allowed_out_of_turn(state, move):
        return NOT_YOUR_TURN
    if state.wild and move.type not in ("color", "cancel"):
        return COLOR_CHOICE_PENDING
    match move.type:
        case "play":
            return _check_play(state, move)
        case "draw":
            return _check_draw(state, move.seat)
        case "pass":
            return _check_pass(state, move.seat)
        case "color" | "cancel" if not state.wild:
            return NO_PENDING_COLOR
        case "cancel" if state.wild and state.wild.card is None:
            return not_available("An opening Wild cannot be taken back: choose a colour.")
        case "challenge" if not (state.penalty and state.penalty.evidence):
            return not_available("There is no Wild Draw Four that can be challenged.")
        case "uno" if state.exposed != move.seat:
            return not_available("UNO is called with the play that leaves one card, or just after it.")
        case "catch" if state.exposed in (None, move.seat):
            return not_available("No other seat has failed to call UNO.")
        case _:
            return None


def _allowed_out_of_turn(state: UnoState, move: UnoMove) -> bool:
    if move.type == "play":
        card = find_card(state.hands[move.seat], move.card)
        return card is not None and house.jumps_in(state, card)
    return move.type in ("uno", "catch")


def _check_play(state: UnoState, move: UnoPlay) -> Objection | None:
    card = find_card(state.hands[move.seat], move.card)
    if card is None:
        return CARD_NOT_IN_HAND
    refused = check_card(state, move.seat, card)
    if refused is None and state.rules.seven_zero:
        return house.check_target(state, move, card)
    return refused


def check_card(state: UnoState, seat: Seat, card: UnoCard) -> Objection | None:
    """Why the seat may not play this card of its hand."""
    if state.drawn and card.id != state.drawn.id:
        return ONLY_DRAWN_CARD
    if state.penalty and not house.answers_penalty(state, card):
        template = "{0} does not answer the penalty of {1} cards that {seat} faces."
        return Objection("PenaltyPending", template, (card.label, state.penalty.cards))
    if card.label not in matching_labels(state.color, state.discard[0].value):
        return _mismatch(state, card)
    if card.value not in PENALTIES:
        return None
    if state.rules.wild_draw_four == "strict" and is_unfair(state, seat, card):
        template = "A Wild Draw Four may not be played while {seat} holds a {0} card."
        return Objection("WildDrawFourNotAllowed", template, (state.color,))
    if not state.rules.refill and penalty_after(state, card) > len(state.supply):
        template = "{0} needs {1} cards from the supply, which holds {2} and is not refilled."
        return Objection(
            "BlockedSupply", template, (card.label, penalty_after(state, card), len(state.supply))
        )
    return None


@cache
def matching_labels(color: Color | None, value: Value) -> frozenset[str]:
    """A card matches by the table's colour, by the top card's value, or by being wild."""
    return frozenset(
        label for label, face in FACES.items() if face.color in (color, None) or face.value == value
    )


def _mismatch(state: UnoState, card: UnoCard) -> Objection:
    top, color = state.discard[0], spoken(state.color or "")
    if top.color is None:
        return Objection(
            "CardDoesNotMatch", "{0} does not match the chosen colour, {1}.", (card.label, color)
        )
    template = "{0} matches neither the colour {1} nor the value {2}."
    return Objection("CardDoesNotMatch", template, (card.label, color, spoken(top.value)))


def is_unfair(state: UnoState, seat: Seat, card: UnoCard) -> bool:
    """A Wild Draw Four from a hand that holds the table's colour. As an answer it is always fair."""
    return (
        card.value == "wild_draw_four"
        and not state.penalty
        and any(held.color == state.color for held in state.hands[seat])
    )


def penalty_after(state: UnoState, card: UnoCard) -> int:
    return PENALTIES.get(card.value, 0) + (state.penalty.cards if state.penalty else 0)


def _check_draw(state: UnoState, seat: Seat) -> Objection | None:
    if state.penalty:
        return None
    if state.drawn:
        return not_available("{seat} has drawn already: play the drawn card, or pass.")
    if state.rules.draw == "none":
        return not_available("This table has no ordinary draw turns.")
    return _check_must_play(state, seat)


def _check_pass(state: UnoState, seat: Seat) -> Objection | None:
    if not state.drawn:
        return not_available("A seat may pass only after drawing a card that it could play.")
    return _check_must_play(state, seat)


def _check_must_play(state: UnoState, seat: Seat) -> Objection | None:
    if state.rules.must_play and _can_play(state, seat):
        return MUST_PLAY
    return None


def _can_play(state: UnoState, seat: Seat) -> bool:
    return any(check_card(state, seat, card) is None for card in state.hands[seat])


def must_call_uno(state: UnoState, card: UnoCard, cards_left: int) -> bool:
    return cards_left == 1 and state.rules.uno_penalty > 0 and not house.moves_hands(state, card, cards_left)
