"""The cards that a view does not show, to be dealt at random into the places where it hides some."""

from collections.abc import Callable, Sequence
from typing import Any, Generic

from cardtable.games.events import C
from cardtable.games.piles import Hand, Pile

Shuffle = Callable[[Sequence[Any]], list[Any]]


class Unseen(Generic[C]):
    def __init__(self, cards: Sequence[C], shuffled: Shuffle) -> None:
        self.shuffled = shuffled
        self.cards: list[C] = shuffled(cards)

    def hand(self, hand: Hand[C]) -> tuple[C, ...]:
        return self._take(hand.count) if hand.cards is None else hand.cards

    def pile(self, pile: Pile[C]) -> tuple[C, ...]:
        if pile.cards is not None:
            return pile.cards
        return (pile.top, *self._take(pile.count - 1)) if pile.top else self._take(pile.count)

    def _take(self, count: int) -> tuple[C, ...]:
        taken = tuple(self.cards[:count])
        del self.cards[:count]
        return taken


def shown_in(place: Hand[C] | Pile[C]) -> tuple[C, ...]:
    if place.cards is not None:
        return place.cards
    return (place.top,) if isinstance(place, Pile) and place.top else ()
