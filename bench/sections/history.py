"""Whether a long log makes a table slower to load, or to move on."""

from collections.abc import Iterator, Sequence
from functools import partial

from bench import servers
from bench.fill import played, store_copies
from bench.load import timed
from bench.results import Result, medians, time_ratio
from bench.run import TABLES, Run
from bench.samples import Sample, in_turn, interleave
from bench.waves import Seated, move_lane, send

_MOVES = 100  # So that a wave writes one checkpoint a table, at either age.


async def measure(run: Run) -> list[Result]:
    database = run.new_database()
    seeds, count = (1, TABLES // 16) if run.quick else (4, TABLES // 2)

    def stored(version: int, total: int, to_come: int = 0) -> list[Seated]:
        return store_copies(database, [played(n, version, to_come=to_come) for n in range(seeds)], total)

    young = stored(100, count * run.rounds, _MOVES)
    old = stored(10_000, count, _MOVES * run.rounds)
    cold = {"Version 1,000": stored(1000, count), "Version 1,099": stored(1099, count), "Version 10,000": old}

    loads: dict[str, list[Sample]] = {name: [] for name in cold}
    for number in range(run.rounds):
        async with servers.cardtable(run, database) as server:
            await _load(server, young[:count])  # A process's first loads also build its parsers.
            for name in in_turn(list(cold), number):
                loads[name].append(await _load(server, cold[name]))
    async with servers.cardtable(run, database) as server:
        fresh_ones = (young[wave * count : (wave + 1) * count] for wave in range(run.rounds))
        same_ones = ([_later(table, wave * _MOVES) for table in old] for wave in range(run.rounds))
        ages = {"From version 100": fresh_ones, "From version 10,000": same_ones}
        moves = await interleave(
            run, {name: partial(_move, server, ages[name]) for name in ages}, single_waves=True, warm_up=False
        )
    early, late = moves.values()
    short, _, long = loads.values()
    return [
        time_ratio("A move's cost at version 10,000 / at 100", late, early, 1.2, 1),
        time_ratio("Cold load at version 10,000 / at 1,000", long, short, 2, 1),
        medians(f"Moves on {count} long or short logs", moves),
        medians("Cold loads, one connection", loads),
    ]


def _later(table: Seated, done: int) -> Seated:
    return table._replace(version=table.version + done, moves=table.moves[done : done + _MOVES])


async def _load(server: servers.Server, tables: Sequence[Seated]) -> Sample:
    return await send(server, [(table.read(), table.version) for table in tables], connections=1)


async def _move(server: servers.Server, waves: Iterator[Sequence[Seated]]) -> Sample:
    tables = next(waves)
    await _load(server, tables)
    return await timed(server, [await move_lane(server, table) for table in tables])
