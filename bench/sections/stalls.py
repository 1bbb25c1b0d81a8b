"""How long other tables wait while the server does long jobs."""

import asyncio
import random
from collections.abc import Sequence
from functools import partial

from bench import servers, waves
from bench.fill import played, store_copies
from bench.links import request
from bench.load import Lane, all_at_once, timed
from bench.results import LATENCY, Column, Result, latency_ratio, medians
from bench.run import API_KEY, TABLES, Failed, Run
from bench.samples import Sample, Wave, interleave
from bench.scripts import scripts

_INTERVAL = 0.1
_LOOPS, _READS_A_LOOP = 8, 50
_COLUMNS: dict[str, Column] = {
    **LATENCY,
    "Longest ms": lambda sample: sample.percentile(100) * 1000,
    "Lasts, seconds": lambda sample: sample.seconds,
}


async def measure(run: Run) -> list[Result]:
    length = 2000 if run.quick else 50_000
    database, game, dice = run.new_database(), played(0, length), random.Random(0)
    # Without checkpoints, as after an upgrade: with them a cold load is over within milliseconds.
    upgraded = game._replace(append=game.append._replace(checkpoints=()))
    long, cold = store_copies(database, [game, upgraded], 2)
    record = request(
        "POST", "/v1/tables", game.record.create | {"moves": game.record.moves}, x_api_key=API_KEY
    )

    def old_reads() -> list[waves.Asked]:
        versions = dice.sample(range(length), _LOOPS * _READS_A_LOOP)
        return [(long.read(suffix=f"?version={version}"), version) for version in versions]

    async with servers.cardtable(run, database) as server:
        jobs: dict[str, Wave] = {
            f"a {length:,}-move import": lambda: _during(server, [(record, length)]),
            f"{_LOOPS} loops of old reads": lambda: _during(server, old_reads(), _LOOPS),
        }
        loading = await _during(server, [(cold.read(), length)])  # It also warms the server up.
        contenders: dict[str, Wave] = {"nothing else": partial(_during, server, ()), **jobs}
        samples = await interleave(run, contenders, single_waves=True, warm_up=False)
    quiet = samples["nothing else"]
    samples[f"a load of {length:,} versions with no checkpoint"] = [loading]
    return [
        *(
            latency_ratio(f"Others' p99 during {job} / when quiet", 99, samples[job], quiet, 5, 2)
            for job in jobs
        ),
        medians(f"{_table_count(run)} tables, each moving every {_INTERVAL} s, during", samples, _COLUMNS),
    ]


def _table_count(run: Run) -> int:
    return TABLES // 8 if run.quick else TABLES


async def _during(server: servers.Server, job: Sequence[waves.Asked], connections: int = 1) -> Sample:
    """Fresh tables move at a fixed pace until the job is done, or for a while if there is none."""
    patience = 30 if server.run.quick else 60
    games = scripts(round(patience / _INTERVAL))[: _table_count(server.run)]
    tables = await waves.create_tables(server, games)
    working = await waves.lanes_for(server, job, connections)

    async def drive(lanes: Sequence[Lane]) -> None:
        playing = asyncio.gather(
            *(lane.play(_INTERVAL, _INTERVAL * n / len(lanes)) for n, lane in enumerate(lanes))
        )
        await (all_at_once(working) if job else asyncio.sleep(2 * server.run.sample_seconds))
        if playing.done():
            await playing
            raise Failed(f"the job took over {patience} seconds")
        for lane in lanes:
            lane.stop()
        await playing

    try:
        return await timed(server, [await waves.move_lane(server, table) for table in tables], drive)
    finally:
        for lane in working:
            lane.close()
