"""The running service: its parts, started and stopped together."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress

from cardtable.catalog import load_catalog
from cardtable.errors import Refused
from cardtable.runtime.cache import CachedTable
from cardtable.runtime.cleanup import keep_for
from cardtable.runtime.commands import Commands
from cardtable.runtime.draft import release
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.metrics import Metrics
from cardtable.runtime.peers import Peers
from cardtable.runtime.queries import Queries
from cardtable.runtime.scheduler import Scheduler
from cardtable.runtime.summaries import summary_of
from cardtable.settings import Settings
from cardtable.store import open_store
from cardtable.store.errors import StorageError
from cardtable.store.rows import Summary

logger = logging.getLogger("cardtable")

_PAGE = 1000


class Service:
    def __init__(self, settings: Settings) -> None:
        """Reads the presets and opens the database, or raises `BadPreset` or `CannotOpen`."""
        self.catalog = load_catalog(settings.presets)
        self.metrics = Metrics()
        release()
        store = open_store(settings.database)
        self.ledger = Ledger(store, self.metrics, round(settings.cache_mb * 1024 * 1024))
        self._scheduler = Scheduler(self.ledger)
        self._keep_for = settings.keep_for
        self.commands = Commands(self.ledger, self.catalog.presets, store.salt())
        self.queries = Queries(self.ledger, self._scheduler)
        self.ledger.on_commit.append(self._count_move)
        self._jobs: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        await self._restore_summaries()
        jobs = self._scheduler.jobs()
        if self.ledger.store.shared:
            jobs += Peers(self.ledger).jobs()
        if self._keep_for:
            jobs.append(keep_for(self.ledger, self._keep_for))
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

    def _count_move(self, cached: CachedTable) -> None:
        table = cached.table
        if table.last.move is not None:
            self.metrics.count_move(table.game.id, table.last.by)

    async def _restore_summaries(self) -> None:
        """The listing and the due times are derived: rebuilt if emptied, and filled in after an upgrade."""
        store, after = self.ledger.store, ""
        try:
            # All at once, since a part of them would be taken for the whole.
            if not store.has_summaries() and (summaries := await self._summaries(store.table_ids())):
                store.restore_summaries(summaries)
                logger.info("Rebuilt the listing of %d tables from the log.", len(summaries))
            while table_ids := store.unsummarised(after, _PAGE):
                store.restore_summaries(await self._summaries(table_ids))
                after = table_ids[-1]
        except StorageError as error:  # A full disk must still serve reads.
            logger.error("The listing cannot be brought up to date until the next start: %s", error)

    async def _summaries(self, table_ids: Iterable[str]) -> list[Summary]:
        summaries = []
        for table_id in table_ids:
            with suppress(Refused):  # A damaged table has been logged, and must not stop the others.
                summaries.append(summary_of((await self.ledger.archive.load(table_id)).table))
        return summaries
