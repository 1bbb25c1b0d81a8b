"""Keyed moves beside their retries. With its If-Match, a retry that was not replayed would be refused."""

from itertools import chain

from bench import servers
from bench.fill import played, store_copies
from bench.results import Result, medians, time_ratio
from bench.run import TABLES, Run
from bench.samples import Sample
from bench.waves import send

_VERSION, _AGE, _OLD_RETRIES = 30, 50, 3


async def measure(run: Run) -> list[Result]:
    run = run._replace(most_rounds=5)
    database = run.new_database()
    games = [played(seed, _VERSION, to_come=_AGE + _OLD_RETRIES) for seed in range(TABLES)]
    tables = store_copies(database, games, TABLES * (3 if run.quick else 17))
    # Each turn is one move at every table, so that no request is retried twice.
    aging = list(zip(*(table.requests(keys=True) for table in tables[:TABLES]), strict=True))
    turns = list(zip(*(table.requests(keys=True) for table in tables[TABLES:]), strict=True))
    moves: list[Sample] = []
    retries: list[Sample] = []
    old: list[Sample] = []
    async with servers.cardtable(run, database) as server:
        await send(server, turns[0])  # It loads them.
        for turn in turns[1 : run.rounds + 1]:
            moves.append(await send(server, turn))
            retries.append(await send(server, turn))
        await send(server, list(chain(*aging[:_AGE])))
        for first, latest in zip(aging, aging[_AGE:], strict=False):
            await send(server, latest)
            old.append(await send(server, first))
    samples = {"Move": moves, "Retry at once": retries, f"Retry {_AGE} versions later": old}
    return [
        time_ratio("A keyed retry's cost / the move's", retries, moves, 2, 0.5),
        medians("With Idempotency-Key and If-Match", samples),
    ]
