"""Moves on managed tables, with one reader of the feed, beside plain moves."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import closing

from bench import servers, waves
from bench.links import Inbox, request
from bench.load import Lane, all_at_once, timed
from bench.results import Result, medians, speed_ratio
from bench.run import API_KEY, Failed, Run
from bench.samples import Sample, interleave
from bench.scripts import Script, scripts

_PUBLIC = re.compile(rb'\{"public":\{"id":"(\w+)".*?"version":(\d+)')


async def measure(run: Run) -> list[Result]:
    async with servers.cardtable(run) as server:
        contenders = {
            "Plain": lambda: waves.moves(server, length=run.fewer_moves),
            "Managed, with a reader": lambda: _managed(server),
        }
        samples = await interleave(run, contenders)
    plain, managed = samples.values()
    return [
        speed_ratio("Managed moves with a feed reader / plain moves", managed, plain, 0.6, 0.9),
        medians("Moves and the feed", samples),
    ]


async def _managed(server: servers.Server) -> Sample:
    """The key makes the moves, and the clock runs until the reader has them all."""
    games = [
        Script(game.create | {"access": "managed"}, game.moves) for game in scripts(server.run.fewer_moves)
    ]
    tables = [table._replace(tokens={}) for table in await waves.create_tables(server, games)]

    async def play_and_read(lanes: Sequence[Lane]) -> None:
        await asyncio.gather(all_at_once(lanes), _read_every_move(feed, tables))

    with closing(await Inbox.connect(server.port)) as feed:
        await feed.exchange(request("GET", "/v1/feed", x_api_key=API_KEY))
        return await timed(server, [await waves.move_lane(server, table) for table in tables], play_and_read)


async def _read_every_move(feed: Inbox, tables: Sequence[waves.Seated]) -> None:
    seen = {table.id.encode(): table.version for table in tables}
    for _ in range(sum(len(table.moves) for table in tables)):
        _, data = await feed.take()
        found = _PUBLIC.match(data)
        if not found or b',"full":{' not in data or seen.get(found[1]) != int(found[2]) - 1:
            raise Failed(f"the feed gave what was not a table's next version: {data[:150]!r}")
        seen[found[1]] += 1
