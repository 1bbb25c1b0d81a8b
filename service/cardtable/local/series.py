"""Many games among the same players. Each depends on its number alone, so any process can play it."""

import json
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from cardtable.client.shapes import Strategy
from cardtable.games.immutable import frozen
from cardtable.input.names import LONGEST_NAME
from cardtable.local.dealing import plain_record
from cardtable.local.playing import BOTS, play_out, set_up
from cardtable.local.strategies import StrategyFailed, load_strategy
from cardtable.tables.table import Table

T = TypeVar("T")


@frozen
class Series:
    preset: str
    players: tuple[str, ...]  # A bot's name, or `module:function`.
    rules: Mapping[str, Any]
    games: int
    seed: str
    move_seconds: float
    keeps_records: bool

    def seed_of(self, number: int) -> str:
        return f"{self.seed}/{number}"


class Outcome(NamedTuple):
    winners: tuple[int, ...]  # The seats placed first, as indexes into the players.
    moves: int
    closed: bool
    record: str | None


def _seated(players: Sequence[T], number: int) -> list[T]:
    """From one game to the next, each player moves on by one seat."""
    return [players[(seat - number) % len(players)] for seat in range(len(players))]


def set_up_game(series: Series, players: Sequence[str | Strategy], number: int) -> list[Table]:
    seats = [{"name": name[-LONGEST_NAME:]} for name in _seated(series.players, number)]
    fields = {"seats": seats, "rules": series.rules, "seed": series.seed_of(number)}
    return set_up(series.preset, _seated(players, number), fields)


def play_games(series: Series, numbers: Iterable[int]) -> Iterator[Outcome]:
    """For a process of its own: it imports the strategies, and seeds the `random` module for them."""
    random.seed(series.seed)
    players = [name if name in BOTS else load_strategy(name, series.move_seconds) for name in series.players]
    for number in numbers:
        random.seed(series.seed_of(number))
        try:
            table, moves = play_out(set_up_game(series, players, number), _seated(players, number))
        except StrategyFailed as failure:
            raise StrategyFailed(f"In the game with seed {series.seed_of(number)!r}, {failure}") from None
        indexes = dict(zip(table.seat_ids, _seated(range(len(players)), number), strict=True))
        record = json.dumps(plain_record(table, moves)) if series.keeps_records else None
        places = table.game.standings(table.state) if table.winner else {}
        winners = tuple(indexes[seat] for seat, place in places.items() if place == 1)
        yield Outcome(winners, len(moves), table.closed, record)
