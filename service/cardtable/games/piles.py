"""Hands and piles: how they are shown, dealt, drawn from and refilled."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Generic

from cardtable.games.events import (
    C,
    CardsDealt,
    CardsDrawn,
    CardsShuffled,
    DrawReason,
    SupplyLaid,
    SupplyRefilled,
)
from cardtable.games.immutable import frozen
from cardtable.games.match import Match
from cardtable.games.model import Seat, Viewer
from cardtable.games.shuffle import shuffled
from cardtable.games.step import S, Step
from cardtable.input.cards import CardSpec


class CardNotThere(ValueError):
    """It does not say which card, as that may be a hidden one."""

    def __str__(self) -> str:
        return "an event takes a card from where it does not lie"


@frozen
class Pile(Generic[C]):
    """Cards from the top down. What the viewer may not see is null."""

    count: int
    top: C | None
    cards: tuple[C, ...] | None


@frozen
class Hand(Generic[C]):
    """Cards, oldest first, or null if the viewer may not see them."""

    count: int
    cards: tuple[C, ...] | None


def show_pile(cards: tuple[C, ...], *, visible: bool = True, face_up: bool = False) -> Pile[C]:
    if cards and (visible or face_up):
        return Pile(count=len(cards), top=cards[0], cards=cards if visible else None)
    return _blank_pile(len(cards), visible)


def show_hands(hands: Mapping[Seat, tuple[C, ...]], viewer: Viewer) -> dict[Seat, Hand[C]]:
    return {
        seat: Hand(count=len(cards), cards=cards) if viewer.sees(seat) else _hidden_hand(len(cards))
        for seat, cards in hands.items()
    }


# Most of a view shows no card, and is the same for every table.


@cache
def _blank_pile(count: int, visible: bool) -> Pile[Any]:
    return Pile(count=count, top=None, cards=() if visible else None)


@cache
def _hidden_hand(count: int) -> Hand[Any]:
    return Hand(count=count, cards=None)


def find_card(cards: Iterable[C], card_id: str) -> C | None:
    for card in cards:
        if card.id == card_id:
            return card
    return None


def without(cards: tuple[C, ...], card: C) -> tuple[C, ...]:
    for place, other in enumerate(cards):
        if other.id == card.id:
            return cards[:place] + cards[place + 1 :]
    raise CardNotThere


def without_top(pile: tuple[C, ...], taken: tuple[C, ...]) -> tuple[C, ...]:
    if pile[: len(taken)] != taken:
        raise CardNotThere
    return pile[len(taken) :]


def after_drawing(hands: Mapping[Seat, tuple[C, ...]], event: CardsDrawn[C]) -> dict[Seat, tuple[C, ...]]:
    return {**hands, event.seat: hands[event.seat] + (event.cards or ())}


def placed(step: Step[Any], specs: Iterable[CardSpec]) -> tuple[Any, ...]:
    """The table's own cards for those that a position names."""
    return tuple(step.setup.cards[spec.id or ""] for spec in specs)


def shuffle(step: Step[Any], cards: Sequence[C]) -> tuple[C, ...]:
    order = shuffled(cards, step.setup.seed, step.state.match.shuffles)
    step.emit(CardsShuffled())
    return order


def deal_each(
    step: Step[Any], deck: tuple[C, ...], count: int, seats: Sequence[Seat] = (), *, last_on_top: bool = False
) -> tuple[C, ...]:
    """Deals one at a time from the dealer's left, by default to the seats in play. Gives back the rest."""
    match: Match = step.state.match
    seats = sorted(seats or match.in_play, key=lambda seat: seat <= match.dealer)
    dealt = len(seats) * count
    for place, seat in enumerate(seats):
        cards = deck[place : dealt : len(seats)]
        step.emit(CardsDealt(seat=seat, count=count, cards=cards[::-1] if last_on_top else cards))
    return deck[dealt:]


def bury_hand(step: Step[Any], seat: Seat) -> int:
    """Puts the hand of a seat that is going out under the supply, and gives its size."""
    hand = step.state.hands[seat]
    step.emit(SupplyLaid(cards=step.state.supply + hand))
    return len(hand)


def refill(step: Step[Any], spare: Sequence[C]) -> None:
    """Shuffles the spare cards in under the supply, so that what it still holds is drawn first."""
    if spare:
        step.emit(SupplyLaid(cards=step.state.supply + shuffle(step, spare)))
        step.emit(SupplyRefilled(count=len(spare)))


def draw(
    step: Step[S], seat: Seat, count: int, reason: DrawReason, spare: Callable[[S], Sequence[C]]
) -> tuple[C, ...]:
    """Draws `count` cards, or as many as there are."""
    if count > len(step.state.supply):
        refill(step, spare(step.state))
    cards: tuple[C, ...] = step.state.supply[:count]
    step.emit(CardsDrawn(seat=seat, count=len(cards), cards=cards, reason=reason))
    return cards
