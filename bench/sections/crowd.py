"""Whether a move costs more when thousands of tables take turns."""

from bench import machine, servers, waves
from bench.fill import played, store_copies
from bench.results import Figures, Result, figure, medians, time_ratio
from bench.run import TABLES, Run
from bench.samples import interleave

_VERSION = 4
_LENGTH = 13  # The few tables' moves are then, on average, as far into the game as the crowd's.


async def measure(run: Run) -> list[Result]:
    count = 500 if run.quick else 10_000
    database = run.new_database()
    games = [played(seed, _VERSION, to_come=run.rounds + 1) for seed in range(TABLES)]
    turns = zip(*(table.requests() for table in store_copies(database, games, count)), strict=True)
    async with servers.cardtable(run) as few, servers.cardtable(run, database) as crowd:
        contenders = {
            f"{TABLES}": lambda: waves.moves(few, length=_LENGTH),
            f"{count:,}": lambda: waves.send(crowd, next(turns)),
        }
        before = machine.resident_bytes(crowd.pid)
        samples = await interleave(run, contenders, single_waves=run.quick)
        after = machine.resident_bytes(crowd.pid)
    among_few, among_many = samples.values()
    memory = [f"{count:,}", figure(after / 2**20), figure((after - before) / count / 1024)]
    return [
        time_ratio(
            f"A move's cost among {count:,} live tables / among {TABLES}", among_many, among_few, 1.3, 1
        ),
        medians("Moves, by live tables", samples),
        Figures(["Live tables", "Resident MiB", "KiB a table"], [memory]),
    ]
