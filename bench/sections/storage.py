"""How much the SQLite file grows, with its indexes and checkpoints."""

import sqlite3
from contextlib import closing

from bench import servers, waves
from bench.load import timed
from bench.results import Figures, Result, figure
from bench.run import TABLES, Run
from bench.scripts import scripts


async def measure(run: Run) -> list[Result]:
    games = scripts(20 if run.quick else 100)[: TABLES // 2]  # With one checkpoint a table.
    rows = []
    database = run.new_database()
    async with servers.cardtable(run, database) as server:
        for name, keys in {"Plain moves": False, "With Idempotency-Key": True}.items():
            empty = _size(database)
            tables = await waves.create_tables(server, games)
            dealt = _size(database)
            sample = await timed(server, [await waves.move_lane(server, t, keys=keys) for t in tables])
            played = _size(database)
            rows.append([name, figure((played - dealt) / sample.done), figure((dealt - empty) / len(games))])
    return [Figures(["Bytes stored", "A move", "A new table"], rows)]


def _size(database: str) -> int:
    """Counts pages, as the file itself lags behind its write-ahead log."""
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(connection.execute(query).fetchone()[0])
