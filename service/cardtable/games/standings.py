"""Each seat's place."""

from collections.abc import Callable, Mapping
from itertools import groupby

from cardtable.games.match import Match, Side
from cardtable.games.model import Seat

_GONE_OUT, _WON, _IN_PLAY, _DROPPED_OUT = range(4)


def standings(match: Match, held: Callable[[Seat], int], *, lowest_wins: bool) -> Mapping[Seat, int]:
    """`held` weighs what a seat still holds, of which less is better."""
    gone_out, winner = match.gone_out, match.winner
    if match.status != "finished" or winner is None:
        return {seat: place for place, seat in enumerate(gone_out, 1)}
    exits = _exits(match)

    def rank(side: Side) -> tuple[int, ...]:
        score = match.scores[side[0]] * (1 if lowest_wins else -1)
        if side[0] in gone_out:
            return _GONE_OUT, gone_out.index(side[0])
        if all(seat in match.out for seat in side):
            return _DROPPED_OUT, -max(exits[seat] for seat in side), score
        if winner in side or (lowest_wins and score == match.scores[winner]):
            return (_WON,)
        return _IN_PLAY, score, sum(map(held, side))

    ranks = {side: rank(side) for side in {tuple(sorted(match.side(seat))) for seat in match.seats}}
    order = sorted(ranks.values())
    places = {seat: order.index(rank) + 1 for side, rank in ranks.items() for seat in side}
    return {seat: places[seat] for seat in match.seats}


def _exits(match: Match) -> dict[Seat, int]:
    """When each seat that is out went, counted from 0. Those eliminated in one round went together."""
    together = groupby(match.out, key=lambda seat: match.eliminated_in.get(seat, seat))
    return {seat: moment for moment, (_, seats) in enumerate(together) for seat in seats}
