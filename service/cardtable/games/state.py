"""What the shared events do to any game's state. A game folds its own events, and hands on the rest."""

from typing import Any

from cardtable.games.events import OptionalEvent, SharedEvent
from cardtable.games.match import Match, evolve_match
from cardtable.games.model import Seat
from cardtable.games.piles import after_drawing, without_top
from cardtable.games.step import S


def with_active(state: S, seat: Seat) -> S:
    """Copies by place, as `match` and `active` come first: with `_replace`, a step costs 6% more."""
    fields: Any = state
    match = tuple.__new__(Match, (seat,) + fields[0][1:])  # noqa: RUF005
    copy: S = tuple.__new__(type(fields), (match,) + fields[1:])  # noqa: RUF005
    return copy


def evolve_shared(state: S, event: SharedEvent[Any] | OptionalEvent) -> S:
    match event.type:
        case "TurnStarted":
            return with_active(state, event.seat)
        case "CardsDealt":
            return state._replace(hands={**state.hands, event.seat: event.cards or ()})
        case "CardsDrawn":
            supply = without_top(state.supply, event.cards or ())
            return state._replace(hands=after_drawing(state.hands, event), supply=supply)
        case "SupplyLaid":
            return state._replace(supply=event.cards)
        case "SeatEntered" | "SeatLeft" | "SeatEliminated":
            return state._replace(
                match=evolve_match(state.match, event), hands={**state.hands, event.seat: ()}
            )
        case _:
            return state._replace(match=evolve_match(state.match, event))
