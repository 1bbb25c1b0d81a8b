"""Whether stored tables cost memory or start-up time."""

from contextlib import closing
from statistics import median
from typing import NamedTuple

from bench import machine, servers
from bench.fill import played, store_copies
from bench.links import Http
from bench.results import Figures, Ratio, Result, figure
from bench.run import TABLES, Run
from bench.waves import Seated

_VERSION = 4


class Start(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


async def measure(run: Run) -> list[Result]:
    few, many = (1000, 10_000) if run.quick else (10_000, 100_000)
    databases = {count: run.new_database() for count in (few, many)}
    games = [played(0, _VERSION)]
    tables = {count: store_copies(database, games, count) for count, database in databases.items()}
    starts: dict[int, list[Start]] = {few: [], many: []}
    for number in range(run.rounds):
        for count in sorted(starts, reverse=bool(number % 2)):
            starts[count].append(await _start(run, databases[count], tables[count][:TABLES]))
    ratios = [
        Start(*(over / under for over, under in zip(*pair, strict=True)))
        for pair in zip(starts[many], starts[few], strict=True)
    ]
    seconds, cpu_seconds, memory = zip(*ratios, strict=True)
    rows = [
        [f"{count:,}", *(figure(median(column)) for column in zip(*rounds, strict=True))]
        for count, rounds in starts.items()
    ]
    sizes = f"with {many:,} stored tables / with {few:,}"
    return [
        Ratio(f"Memory {sizes}", memory, 1.2, 1),
        Ratio(f"Start-up time {sizes}", seconds, 1.2, 1, median(cpu_seconds)),
        Figures(["Stored tables", "Seconds until ready", "CPU seconds", "Resident MiB"], rows),
    ]


async def _start(run: Run, database: str, in_play: list[Seated]) -> Start:
    async with servers.cardtable(run, database) as server:
        cpu_seconds = machine.cpu_seconds(server.pid)
        with closing(await Http.connect(server.port)) as link:
            for table in in_play:
                await link.exchange(table.read())
        await server.settle()
        return Start(server.start_seconds, cpu_seconds, machine.resident_bytes(server.pid) / 2**20)
