"""Random play with no server. `python -m bench.engines NAME SECONDS` prints steps, wall and CPU seconds."""

import gc
import random
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import count
from typing import Any

from bench.run import SEATS, Failed
from bench.scripts import create_body, new_table, with_color
from cardtable.games.objections import Objection

Games = Iterator[int]
"""Deals and plays one round after another, and gives the steps of each."""


def cardtable(dice: random.Random) -> Games:
    table = new_table(create_body(0, target_score=0))
    game, seats = table.game, table.seat_ids
    for seed in count():
        setup = table.setup._replace(seed=str(seed))
        state, steps = game.start(setup, seats, seats[0]).state, 0
        while state.match.status == "playing":
            legal = game.legal_moves(state, state.match.active)
            # As in RLCard, a seat draws only when it cannot play. Drawing or passing is listed last.
            move = with_color(dice.choice(legal[:-1] or legal), dice)
            outcome = game.decide(setup, state, move)
            if isinstance(outcome, Objection):
                raise Failed(f"a legal move was refused: {outcome.code}")
            state = outcome.state
            steps += 1
        yield steps


def rlcard_env(dice: random.Random) -> Games:
    env = _rlcard()
    while True:
        (state, _), steps = env.reset(), 0
        while not env.is_over():
            # A raw action spares it a second look at the legal actions.
            state, _ = env.step(dice.choice(state["raw_legal_actions"]), raw_action=True)
            steps += 1
        yield steps


def rlcard_game(dice: random.Random) -> Games:
    game = _rlcard().game
    while True:
        (state, _), steps = game.init_game(), 0
        while not game.is_over():
            state, _ = game.step(dice.choice(state["legal_actions"]))
            steps += 1
        yield steps


def _rlcard() -> Any:
    env = import_module("rlcard").make("uno", config={"seed": 0})
    env.game.configure({"game_num_players": SEATS})  # `make` ignores this setting for UNO.
    env.num_players = SEATS
    return env


ENGINES: dict[str, Callable[[random.Random], Games]] = {
    "cardtable": cardtable,
    "RLCard env.step": rlcard_env,
    "RLCard game.step": rlcard_game,
}


def _main(name: str, seconds: float) -> None:
    games = ENGINES[name](random.Random(0))
    for _ in range(50):
        next(games)
    gc.freeze()  # Neither engine pays for walking the other's imports.
    steps, began, cpu_began = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - began < seconds:
        steps += next(games)
    print(steps, time.perf_counter() - began, time.process_time() - cpu_began)


if __name__ == "__main__":
    _main(sys.argv[1], float(sys.argv[2]))
