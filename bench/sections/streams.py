"""Delivery time and memory while many streams are open."""

import asyncio
from contextlib import ExitStack, closing
from functools import partial

from bench import machine, servers, waves
from bench.links import Link
from bench.load import Drive, all_at_once, one_by_one
from bench.results import Figures, Result, figure, medians
from bench.run import SEATS, TABLES, Failed, Run, Skipped
from bench.samples import interleave
from bench.scripts import Script, create_body

_DRIVES: dict[str, Drive] = {"One move at a time": one_by_one, f"{TABLES} tables at once": all_at_once}


async def measure(run: Run) -> list[Result]:
    count = 1000 if run.quick else 10_000
    if machine.allow_many_connections() < count + 1000:
        raise Skipped(f"it needs {count + 1000:,} open files, and `ulimit -Hn` allows fewer")
    async with servers.cardtable(run) as server:
        tables = await waves.create_tables(
            server, [Script(create_body(n), []) for n in range(count // SEATS)]
        )
        before = machine.resident_bytes(server.pid)
        with ExitStack() as open_links:
            idle = [open_links.enter_context(closing(link)) for link in await _open_all(server, tables)]
            after = machine.resident_bytes(server.pid)
            wave = partial(waves.moves, server, streams=True, length=run.fewer_moves)
            contenders = {name: partial(wave, drive) for name, drive in _DRIVES.items()}
            samples = await interleave(run, contenders, single_waves=True, warm_up=False)
            if any(link.transport.is_closing() for link in idle):
                raise Failed("the server dropped a stream")
    memory = [f"{count:,}", figure(after / 2**20), figure((after - before) / count / 1024)]
    return [
        medians(f"A stream a seat, beside {count:,} others", samples),
        Figures(["Open streams", "Resident MiB", "KiB a stream"], [memory]),
    ]


async def _open_all(server: servers.Server, tables: list[waves.Seated]) -> list[Link]:
    links: list[Link] = []
    for start in range(0, len(tables), TABLES):
        batch = (waves.open_streams(server, table) for table in tables[start : start + TABLES])
        links += (link for streams in await asyncio.gather(*batch) for link in streams)
    return links
