"""How turns and rounds end, and add up to a match."""

from functools import cache
from typing import Any

from cardtable.games.events import GameEnded, GameWon, RoundBlocked, RoundWon, TurnStarted
from cardtable.games.match import Match
from cardtable.games.model import Seat
from cardtable.games.step import Setup, Step


@cache
def turn_of(seat: Seat) -> TurnStarted:
    return TurnStarted(seat=seat)


def win_round(step: Step[Any], seat: Seat, points: int) -> None:
    rules = step.setup.rules
    step.emit(RoundWon(seat=seat, points=points if rules.scoring else None))
    if 0 < rules.target_score <= step.state.match.scores[seat]:
        win_game(step, seat)
    else:
        end_if_only_round(step)


def block_round(step: Step[Any]) -> None:
    step.emit(RoundBlocked())
    end_if_only_round(step)


def end_if_only_round(step: Step[Any]) -> None:
    if _plays_one_round(step.setup):
        step.emit(GameEnded())


def win_game(step: Step[Any], seat: Seat) -> None:
    step.emit(GameWon(seat=seat))
    step.emit(GameEnded())


def winner_among(match: Match, seats: list[Seat]) -> Seat:
    """The one of these that won the last round, or else the first."""
    return match.winner if match.winner and match.winner in seats else seats[0]


def _plays_one_round(setup: Setup) -> bool:
    return setup.position is not None or not setup.rules.scoring or setup.rules.target_score == 0
