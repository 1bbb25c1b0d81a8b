"""A game's types, from which requests are read, the log is parsed and the API is documented."""

from typing import Any, NamedTuple, cast

from cardtable.games.cards import Card
from cardtable.games.events import SharedEvent, SharedPublicEvent
from cardtable.games.immutable import frozen
from cardtable.games.moves import Leave, NextRound
from cardtable.games.rules import Rules
from cardtable.input.cards import CardSpecs
from cardtable.input.fields import BySeat


@frozen
class Hands:
    """The position of a game that has none of its own: each seat's hand."""

    hands: BySeat[CardSpecs]


class Models(NamedTuple):
    card: type[Card]
    rules: type[Rules]
    position: type[Any]
    state: type[Any]
    view: type[Any]
    move: Any  # A union of the moves, with NextRound and Leave.
    shown_move: Any  # The same, with any form that hides a card.
    event: Any  # A union of the stored events.
    public_event: Any  # A union of those that `show` gives.


def simple_models(
    rules: type[Rules], state: type[Any], view: type[Any], *, move: Any, event: Any, card: type[Card] = Card
) -> Models:
    """For a game whose own moves and events hide nothing. The shared ones are added to them."""
    moves = move | NextRound | Leave
    stored, public = cast(Any, SharedEvent)[card], cast(Any, SharedPublicEvent)[card]
    return Models(card, rules, Hands, state, view, moves, moves, event | stored, event | public)
