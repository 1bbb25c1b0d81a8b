"""What the shared events do to any game's state. A game folds its own events, and hands on the rest."""

from typing import Any

from cardtable.games.events import OptionalEvent, SharedEvent
from cardtable.games.match import evolve_match
from cardtable.games.piles import after_drawing, without_top
from cardtable.games.step import S


def evolve_shared(state: S, event: SharedEvent[Any] | OptionalEvent) -> S:
    match event.type:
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
