"""High Card, the smallest game: each seat plays one of its cards, and the highest wins the round."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from cardtable.errors import invalid
from cardtable.games import events, piles
from cardtable.games.cards import Card, CardName, CardSpecs, Labels
from cardtable.games.game import Game, Models
from cardtable.games.immutable import frozen
from cardtable.games.match import Match, evolve_match
from cardtable.games.model import Seat
from cardtable.games.moves import Move, NextRound
from cardtable.games.objections import CARD_NOT_IN_HAND, NOT_YOUR_TURN
from cardtable.games.rounds import win_round
from cardtable.games.step import Rules
from cardtable.input.fields import NUMBER, BySeat

RANKS = [str(rank) for rank in range(1, 10)]


@frozen
class RankedCard(Card):
    rank: int


@frozen
class HighCardRules(Rules):
    hand_size: Annotated[int, Field(ge=1, le=3), NUMBER] = 2


@frozen
class HighCardPosition:
    hands: BySeat[CardSpecs]


@frozen
class HighCardPlay(Move):
    type: Literal["play"] = "play"
    card: CardName


@frozen
class CardShown:
    type: Literal["CardShown"] = "CardShown"
    seat: Seat
    card: RankedCard


@frozen
class HighCardView:
    hands: Mapping[Seat, piles.Hand[RankedCard]]
    shown: Mapping[Seat, RankedCard]


class HighCardState(NamedTuple):
    match: Match
    rules: HighCardRules
    hands: Mapping[Seat, tuple[RankedCard, ...]]
    shown: Mapping[Seat, RankedCard]
    supply: tuple[RankedCard, ...] = ()


def blank(match, rules):
    return HighCardState(match, rules, hands=dict.fromkeys(match.seats, ()), shown={})


def check_deal(rules, seats, cards):
    if len(cards) < seats * rules.hand_size:
        raise invalid("rules.hand_size", "The deck is too small for these hands.")


def deal(step, deck):
    step.emit(events.SupplyLaid(cards=piles.deal_each(step, deck, step.state.rules.hand_size)))
    step.emit(events.TurnStarted(seat=step.state.match.after(step.state.match.dealer)))


def check_position(position, namer):
    hands = {seat: namer.name(hand, f"position.hands.{seat}") for seat, hand in position.hands.items()}
    if not all(hands.values()):
        raise invalid("position.hands", "Every seat needs a card.")
    return HighCardPosition(hands=hands), tuple(hands)


def lay_out(step, position, first_seat):
    for seat, hand in position.hands.items():
        step.emit(events.CardsDealt(seat=seat, count=len(hand), cards=piles.placed(step, hand)))
    step.emit(events.TurnStarted(seat=first_seat))


def refusal(state, move):
    if move.seat != state.match.active:
        return NOT_YOUR_TURN
    return None if piles.find_card(state.hands[move.seat], move.card) else CARD_NOT_IN_HAND


def perform(step, move):
    step.emit(CardShown(seat=move.seat, card=piles.find_card(step.state.hands[move.seat], move.card)))
    match, shown = step.state.match, step.state.shown
    if len(shown) < len(match.seats):
        step.emit(events.TurnStarted(seat=match.after(move.seat)))
    else:
        win_round(step, max(shown, key=lambda seat: shown[seat].rank), points=1)


def evolve(state, event):
    match event:
        case CardShown(seat=seat, card=card):
            hands = {**state.hands, seat: piles.without(state.hands[seat], card)}
            return state._replace(hands=hands, shown={**state.shown, seat: card})
        case events.RoundStarted():
            return blank(evolve_match(state.match, event), state.rules)
        case events.CardsDealt():
            return state._replace(hands={**state.hands, event.seat: event.cards})
        case events.SupplyLaid():
            return state._replace(supply=event.cards)
        case _:
            return state._replace(match=evolve_match(state.match, event))


def view(state, viewer):
    hands = {seat: piles.show_hand(hand, visible=viewer.sees(seat)) for seat, hand in state.hands.items()}
    return HighCardView(hands=hands, shown=state.shown)


def show(event, viewer):
    return event if isinstance(event, CardShown) else events.show_shared(event, viewer, deals_to_hands=True)


def tell(event, names):
    if isinstance(event, CardShown):
        return f"{names[event.seat]} shows {event.card.label}."
    return events.tell_shared(event, names)


def smart(view, legal, dice):
    ranks = {card.id: card.rank for card in view.hands[legal[0].seat].cards}
    return max(legal, key=lambda move: ranks[move.card])


HIGH_CARD = Game(
    id="highcard",
    title="High Card",
    seat_counts=range(2, 4),
    default_seats=2,
    models=Models(
        card=RankedCard,
        rules=HighCardRules,
        position=HighCardPosition,
        state=HighCardState,
        view=HighCardView,
        move=HighCardPlay | NextRound,
        shown_move=HighCardPlay | NextRound,
        event=CardShown | events.SharedEvent[RankedCard],
        public_event=CardShown | events.SharedPublicEvent[RankedCard],
    ),
    labels=Labels(RANKS),
    card=lambda card_id, label: RankedCard(id=card_id, label=label, rank=int(label)),
    standard_deck=lambda rules: RANKS,
    check_deal=check_deal,
    check_position=check_position,
    blank=blank,
    deal=deal,
    lay_out=lay_out,
    candidates=lambda state, seat: [HighCardPlay(seat=seat, card=card.id) for card in state.hands[seat]],
    refusal=refusal,
    perform=perform,
    evolve=evolve,
    within_reach=lambda state, move: state.hands[move.seat],
    smart=smart,
    view=view,
    show=show,
    tell=tell,
    places=lambda state: (*state.hands.values(), state.shown.values(), state.supply),
)
