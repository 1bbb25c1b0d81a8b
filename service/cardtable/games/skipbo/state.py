"""Skip-Bo's state, and how each event changes it. No rule is applied here."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cardtable.games.immutable import quick_replace
from cardtable.games.match import Match, evolve_match
from cardtable.games.model import Seat
from cardtable.games.piles import after_drawing, without, without_top
from cardtable.games.skipbo import events
from cardtable.games.skipbo.events import Cards, Piles
from cardtable.games.skipbo.rules import PILES, SkipBoRules

NO_PILES: Piles = ((),) * PILES


@quick_replace
class SkipBoState(NamedTuple):
    match: Match
    rules: SkipBoRules
    hands: Mapping[Seat, Cards]
    stocks: Mapping[Seat, Cards]
    discards: Mapping[Seat, Piles]
    builds: Piles = NO_PILES
    completed: Cards = ()
    supply: Cards = ()
    passes: int = 0  # In a row, with no play or discard between.


def blank(match: Match, rules: SkipBoRules) -> SkipBoState:
    nothing: Mapping[Seat, Cards] = dict.fromkeys(match.seats, ())
    return SkipBoState(match, rules, nothing, nothing, discards=dict.fromkeys(match.seats, NO_PILES))


def places(state: SkipBoState) -> Iterable[Cards]:
    discards = (pile for piles in state.discards.values() for pile in piles)
    return (
        *state.hands.values(),
        *state.stocks.values(),
        *discards,
        *state.builds,
        state.completed,
        state.supply,
    )


def evolve(state: SkipBoState, event: events.SkipBoEvent) -> SkipBoState:
    match event.type:
        case "CardBuilt":
            pile = event.pile
            builds = _with_pile(state.builds, pile, (event.card, *state.builds[pile]))
            return _taken_from_source(state, event)._replace(builds=builds, passes=0)
        case "CardDiscarded":
            seat, pile = event.seat, event.pile
            piles = state.discards[seat]
            return state._replace(
                hands={**state.hands, seat: without(state.hands[seat], event.card)},
                discards={**state.discards, seat: _with_pile(piles, pile, (event.card, *piles[pile]))},
                passes=0,
            )
        case "CardsDrawn":
            supply = without_top(state.supply, event.cards or ())
            return state._replace(hands=after_drawing(state.hands, event), supply=supply)
        case "PileCompleted":
            pile = event.pile
            completed = state.builds[pile] + state.completed
            return state._replace(builds=_with_pile(state.builds, pile, ()), completed=completed)
        case "TurnPassed":
            return state._replace(passes=state.passes + 1)
        case "RoundStarted":
            return blank(evolve_match(state.match, event), state.rules)
        case "CardsDealt":
            return state._replace(stocks={**state.stocks, event.seat: event.cards or ()})
        case "SupplyLaid":
            return state._replace(supply=event.cards)
        case "SupplyRefilled":
            return state._replace(completed=())
        case "PilesSet":
            return state._replace(
                stocks=event.stocks,
                hands=event.hands,
                discards=event.discards,
                builds=event.builds,
                completed=event.completed,
                supply=event.supply,
            )
        case _:
            return state._replace(match=evolve_match(state.match, event))


def _taken_from_source(state: SkipBoState, event: events.CardBuilt) -> SkipBoState:
    seat, pile = event.seat, event.source_pile
    if pile is not None:
        piles = state.discards[seat]
        rest = without_top(piles[pile], (event.card,))
        return state._replace(discards={**state.discards, seat: _with_pile(piles, pile, rest)})
    if event.source == "stock":
        return state._replace(stocks={**state.stocks, seat: without_top(state.stocks[seat], (event.card,))})
    return state._replace(hands={**state.hands, seat: without(state.hands[seat], event.card)})


def _with_pile(piles: Piles, number: int, cards: Cards) -> Piles:
    return (*piles[:number], cards, *piles[number + 1 :])
