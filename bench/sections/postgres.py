"""Moves on PostgreSQL beside moves on SQLite. The database shares the server's core."""

from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from typing import Any

from bench import machine, servers, waves
from bench.load import one_by_one
from bench.results import GENERATOR, LATENCY, RATE, Column, Result, medians, speed_ratio
from bench.run import Run, Skipped
from bench.samples import interleave

_COLUMNS: dict[str, Column] = {
    **RATE,
    "Database CPU µs": lambda sample: sample.database_cpu_seconds / sample.done * 1e6,
    **LATENCY,
    **GENERATOR,
}


class _DatabaseClock:
    """The CPU time of all PostgreSQL's processes, also of those that have ended since they were seen."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._seen: dict[int, float] = {}

    def __call__(self) -> float:
        for (pid,) in self._connection.execute("SELECT pid FROM pg_stat_activity"):
            with suppress(OSError):
                self._seen[pid] = machine.cpu_seconds(pid)
        return sum(self._seen.values())


async def measure(run: Run) -> list[Result]:
    try:
        psycopg, support = import_module("psycopg"), import_module("tests.support.postgres")
    except ImportError:
        raise Skipped("psycopg is not installed") from None
    programs = support.find_programs()
    if programs is None:
        raise Skipped("PostgreSQL's initdb was not found")
    with ExitStack() as stack:
        with machine.on_core(run.server_core):
            postgres = stack.enter_context(support.PostgresServer(programs))
        connection = stack.enter_context(psycopg.connect(postgres.url(), autocommit=True))
        name = f"PostgreSQL {connection.info.server_version // 10_000}"
        async with servers.cardtable(run, postgres.new_database()) as node, servers.cardtable(run) as sqlite:
            node.database_cpu_seconds = _DatabaseClock(connection)
            both = {name: node, "SQLite": sqlite}
            alone = {f"{kind}, one connection": [await waves.moves(both[kind], one_by_one)] for kind in both}
            busy = await interleave(
                run,
                {kind: partial(waves.moves, both[kind], length=run.fewer_moves) for kind in both},
                warm_up=False,
            )
    ratio = speed_ratio("Moves on PostgreSQL / on SQLite", busy[name], busy["SQLite"], 0.65, 0.9)
    # The node's CPU time would leave PostgreSQL's out.
    return [ratio._replace(by_cpu=None), medians("Moves by database", busy | alone, _COLUMNS)]
