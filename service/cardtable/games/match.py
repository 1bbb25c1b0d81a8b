"""What every game's state holds: seats and sides, who is in play, the turn, the round and the scores."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cardtable.games.events import OptionalEvent, SharedEvent
from cardtable.games.immutable import quick_replace
from cardtable.games.model import Out, Seat, Status
from cardtable.games.rules import Rules
from cardtable.input.fields import SEAT_LETTERS

Side = tuple[Seat, ...]


def team_of(rules: Rules, index: int) -> int | None:
    """The team of the seat at that place round the table."""
    return index % rules.teams + 1 if rules.teams else None


@quick_replace
class Match(NamedTuple):
    active: Seat | None
    seats: tuple[Seat, ...]  # Clockwise, which is alphabetical, with those that are out.
    in_play: tuple[Seat, ...]
    scores: Mapping[Seat, int]  # Each seat has its side's.
    dealer: Seat
    teams: Mapping[Seat, int | None] = {}
    out: Mapping[Seat, Out] = {}  # In the order of going.
    eliminated_in: Mapping[Seat, int] = {}  # The round.
    round: int = 0
    status: Status = "waiting"
    winner: Seat | None = None
    dealt_in: int = 0  # How many seats have had cards in this round.
    shuffles: int = 0

    def after(self, seat: Seat, steps: int = 1) -> Seat:
        """The next seat in play: clockwise for 1, anticlockwise for -1. `seat` itself may be out."""
        ring = self.in_play
        if seat not in ring:
            ring = tuple(sorted((*ring, seat)))
        return ring[(ring.index(seat) + steps) % len(ring)]

    def team(self, seat: Seat) -> int | None:
        return self.teams.get(seat)

    def side(self, seat: Seat) -> Side:
        """The seat, and then its partners, in play or not."""
        team = self.teams.get(seat)
        if team is None:
            return (seat,)
        return (seat, *(other for other in self.seats if other != seat and self.teams[other] == team))

    @property
    def sides_in_play(self) -> list[Side]:
        """Each one starts with its first seat that is in play."""
        sides: list[Side] = []
        for seat in self.in_play:
            if not any(seat in side for side in sides):
                sides.append(self.side(seat))
        return sides

    @property
    def gone_out(self) -> list[Seat]:
        """The seats that have finished while the others play on, in that order."""
        return [seat for seat, why in self.out.items() if why == "finished"]

    @property
    def next_letter(self) -> Seat | None:
        """The seat that would enter next. There is none after Z."""
        return next((letter for letter in SEAT_LETTERS if letter > self.seats[-1]), None)


def new_match(rules: Rules, seats: tuple[Seat, ...]) -> Match:
    teams = {seat: team_of(rules, index) for index, seat in enumerate(seats)} if rules.teams else {}
    return Match(None, seats, in_play=seats, scores=dict.fromkeys(seats, 0), dealer=seats[-1], teams=teams)


def evolve_match(match: Match, event: SharedEvent[Any] | OptionalEvent) -> Match:
    match event.type:
        case "CardsShuffled":
            return match._replace(shuffles=match.shuffles + 1)
        case "RoundStarted":
            return match._replace(
                round=event.round,
                dealer=event.dealer,
                status="playing",
                winner=None,
                dealt_in=len(match.in_play),
            )
        case "RoundWon":
            scored = _with_points(match, event.seat, event.points)
            return scored._replace(status="round_over", active=None, winner=event.seat)
        case "RoundBlocked":
            return match._replace(status="round_over", active=None)
        case "PointsScored":
            return _with_points(match, event.seat, event.points)
        case "GameWon":
            return match._replace(winner=event.seat)
        case "GameEnded":
            return match._replace(status="finished", active=None)
        case "SeatEntered":
            return match._replace(
                seats=(*match.seats, event.seat),
                in_play=(*match.in_play, event.seat),
                scores={**match.scores, event.seat: 0},
                dealt_in=match.dealt_in + 1,
            )
        case "SeatLeft":
            return _with_seat_out(match, event.seat, "left")
        case "SeatFinished":
            return _with_seat_out(match, event.seat, "finished")
        case "SeatEliminated":
            rounds = {**match.eliminated_in, event.seat: match.round}
            return _with_seat_out(match, event.seat, "eliminated")._replace(eliminated_in=rounds)
        case _:
            return match


def _with_points(match: Match, seat: Seat, points: int | None) -> Match:
    if not points:
        return match
    return match._replace(
        scores={**match.scores, **dict.fromkeys(match.side(seat), match.scores[seat] + points)}
    )


def _with_seat_out(match: Match, seat: Seat, why: Out) -> Match:
    in_play = tuple(other for other in match.in_play if other != seat)
    return match._replace(in_play=in_play, out={**match.out, seat: why})
