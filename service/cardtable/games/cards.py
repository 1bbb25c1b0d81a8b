"""A card, and a table's cards."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from cardtable.games.immutable import frozen


@frozen
class Card:
    id: str
    label: str


class Deck(dict[str, Any]):
    """A table's cards by id, in their unshuffled order. It is never changed."""

    @cached_property
    def in_order(self) -> tuple[Any, ...]:
        return tuple(self.values())

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(self)

    @cached_property
    def places(self) -> Mapping[str, int]:
        return {card_id: place for place, card_id in enumerate(self)}
