"""Snapshot reads beside the empty route."""

from bench import servers, waves
from bench.fill import played, store_copies
from bench.results import Result, medians, speed_ratio
from bench.run import TABLES, Run
from bench.samples import interleave

_VERSION = 20  # In mid-round.


async def measure(run: Run) -> list[Result]:
    database = run.new_database()
    tables = store_copies(database, [played(seed, _VERSION) for seed in range(TABLES)], TABLES)
    each_seat = [(table.read(seat), _VERSION) for table in tables for seat in table.tokens]
    reads = each_seat * (run.moves_a_table // 4)
    async with servers.cardtable(run, database) as ours, servers.empty_app(run) as empty:
        samples = await interleave(
            run, {"Empty route": lambda: waves.empty(empty), "Read": lambda: waves.send(ours, reads)}
        )
    return [
        speed_ratio("Snapshot reads / empty route", samples["Read"], samples["Empty route"], 0.6, 0.8),
        medians("Reads", samples),
    ]
