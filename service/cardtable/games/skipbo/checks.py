"""Which moves are legal. Every check is here; nothing here changes the state."""

from cardtable.games.model import Seat
from cardtable.games.objections import CARD_NOT_IN_HAND, NOT_YOUR_TURN, Objection, not_available
from cardtable.games.piles import find_card
from cardtable.games.skipbo.cards import fits
from cardtable.games.skipbo.events import Cards
from cardtable.games.skipbo.moves import SkipBoMove, SkipBoPlay
from cardtable.games.skipbo.state import SkipBoState

REFUSALS = {
    "CardNotAvailable": "The card is not in the seat's hand, nor on top of its stock or its discard piles.",
    "CardDoesNotFit": "The card is neither wild nor the building pile's next number.",
}

# One text for a card that is buried, another seat's, or not in the game.
CARD_NOT_AVAILABLE = Objection(
    "CardNotAvailable", "That card is not in {seat}'s hand, nor on top of {seat}'s stock or discard piles."
)


def refusal(state: SkipBoState, move: SkipBoMove) -> Objection | None:
    if move.seat != state.match.active:
        return NOT_YOUR_TURN
    match move.type:
        case "play":
            return _check_play(state, move)
        case "discard" if find_card(state.hands[move.seat], move.card) is None:
            return CARD_NOT_IN_HAND
        case "pass" if state.hands[move.seat]:
            return not_available("A seat may pass only with an empty hand: end the turn with a discard.")
        case _:
            return None


def available(state: SkipBoState, seat: Seat) -> Cards:
    """The cards that the seat may build with: its stock's top, its hand, then its discard piles' tops."""
    return (*state.stocks[seat][:1], *state.hands[seat], *[pile[0] for pile in state.discards[seat] if pile])


def _check_play(state: SkipBoState, move: SkipBoPlay) -> Objection | None:
    card = find_card(available(state, move.seat), move.card)
    if card is None:
        return CARD_NOT_AVAILABLE
    height = len(state.builds[move.pile])
    if not fits(card, height):
        template = "The {0} does not fit that building pile, whose next card is the {1}."
        return Objection("CardDoesNotFit", template, (card.label, height + 1))
    return None
