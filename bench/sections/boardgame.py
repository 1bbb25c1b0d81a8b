"""Durable moves beside boardgame.io's, on its two built-in stores."""

from functools import partial

from bench import boardgame_io, servers, waves
from bench.load import one_by_one
from bench.results import NO_TARGET, Result, medians, speed_ratio
from bench.run import TABLES, Run
from bench.samples import Wave, interleave

_TARGETS = {"boardgame.io FlatFile": (3.0, 6.0), "boardgame.io memory": (0.65, 2.0)}
_WAYS = {"": False, ", a stream a seat": True}


async def measure(run: Run) -> list[Result]:
    async with (
        boardgame_io.server(run, str(run.new_folder())) as flat_file,
        boardgame_io.server(run, "memory") as memory,
        servers.cardtable(run) as ours,
    ):
        systems = {
            "cardtable": partial(waves.moves, ours),
            "boardgame.io FlatFile": partial(boardgame_io.moves, flat_file),
            "boardgame.io memory": partial(boardgame_io.moves, memory),
        }
        contenders: dict[str, Wave] = {
            name + way: partial(wave, streams=streams, length=run.fewer_moves if streams else None)
            for way, streams in _WAYS.items()
            for name, wave in systems.items()
        }
        for _ in range(3):  # V8 takes some thousands of moves to reach its full speed.
            await boardgame_io.moves(memory)
        alone = {name: [await wave(one_by_one)] for name, wave in systems.items()}
        busy = await interleave(run._replace(most_rounds=5), contenders, warm_up=False)
    ratios = [
        speed_ratio(
            f"Durable moves / {peer}{way}",
            busy["cardtable" + way],
            busy[peer + way],
            *(NO_TARGET if streams else targets),
        )
        for peer, targets in _TARGETS.items()
        for way, streams in _WAYS.items()
    ]
    return [
        *ratios,
        medians(f"Beside boardgame.io, {TABLES} tables", busy),
        medians("Beside boardgame.io, one connection", alone),
    ]
