"""The running service: its parts, started and stopped together."""

import asyncio
import logging
from contextlib import suppress

from cardtable.catalog import load_catalog
from cardtable.errors import Refused
from cardtable.runtime.commands import Commands
from cardtable.runtime.derived import release, summary_of
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.metrics import Metrics
from cardtable.runtime.peers import Peers
from cardtable.runtime.queries import Queries
from cardtable.runtime.scheduler import Scheduler
from cardtable.settings import Settings
from cardtable.store import open_store
from cardtable.tables.table import Table

logger = logging.getLogger("cardtable")


class Service:
    def __init__(self, settings: Settings) -> None:
        """Reads the presets and opens the database, or raises `BadPreset` or `CannotOpen`."""
        self.catalog = load_catalog(settings.presets)
        self.metrics = Metrics()
        release()
        store = open_store(settings.database)
        self.ledger = Ledger(store, self.metrics)
        self.commands = Commands(self.ledger, self.catalog.presets, store.salt())
        self.queries = Queries(self.ledger)
        self.ledger.on_commit.append(self._count_move)
        self._jobs: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        await self._restore_summaries()
        jobs = Scheduler(self.ledger).jobs()
        if self.ledger.store.shared:
            jobs += Peers(self.ledger).jobs()
        self._jobs = [asyncio.create_task(job) for job in jobs]

    def wind_down(self) -> None:
        """Ends streams, long polls, bots and timers, so that only short requests are left to wait for."""
        self.ledger.watchers.close()
        for job in self._jobs:
            job.cancel()

    async def stop(self) -> None:
        self.wind_down()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        await self.ledger.writer.close()
        self.ledger.read.close()
        self.ledger.store.close()

    async def check_ready(self) -> None:
        """Raises `Refused` unless the database can be both read and written."""
        await self.ledger.read(self.ledger.store.salt)
        await self.ledger.writer.probe()

    def _count_move(self, table: Table) -> None:
        if table.last.move is not None:
            self.metrics.moves[table.game.id, table.last.by] += 1

    async def _restore_summaries(self) -> None:
        """The listing and the due times are derived: if they have been emptied, they are rebuilt."""
        store = self.ledger.store
        if store.has_summaries():
            return
        summaries = []
        for table_id in store.table_ids():
            with suppress(Refused):  # A damaged table has been logged, and must not stop the others.
                summaries.append(summary_of((await self.ledger.latest(table_id)).table))
        if summaries:
            store.restore_summaries(summaries)
            logger.info("Rebuilt the listing of %d tables from the log.", len(summaries))
