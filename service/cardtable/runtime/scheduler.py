"""Bots and turn timers. The database knows what is due, so they outlive a restart or a node."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

from cardtable.errors import Refused
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import now
from cardtable.tables.due import has_only_bots, next_due, play_due
from cardtable.tables.table import Table

logger = logging.getLogger("cardtable")

# Whatever does not fit in memory is found again by the sweep.
MOST_PLANNED = 10_000
_SWEEP_SECONDS = 0.25
_SWEEP_TABLES = 1000
# On a shared store the node that made a version has this long to act on it, before any other does.
_OWNER_GRACE_MS = 1000
_BROKEN_TABLE_SECONDS = 60
# Few workers for tables that no person plays at, so that clients' moves go first.
_WORKERS_FOR_PEOPLE, _WORKERS_FOR_BOTS = 32, 4


class Scheduler:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._with_people = asyncio.Queue[str]()
        self._only_bots = asyncio.Queue[str]()
        self._queued: dict[str, int | None] = {}  # The version to act on, if known.
        self._broken: set[str] = set()
        ledger.on_commit.append(self.plan)

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        queues = [self._with_people] * _WORKERS_FOR_PEOPLE + [self._only_bots] * _WORKERS_FOR_BOTS
        return [self._sweep(), *map(self._work, queues)]

    def plan(self, table: Table) -> None:
        if timer := self._timers.pop(table.id, None):
            timer.cancel()
        due = next_due(table)
        if due is None:
            return
        queue = self._only_bots if has_only_bots(table) else self._with_people
        seconds = (due.at - now()) / 1000
        if seconds <= 0:
            self._enqueue(queue, table.id, table.version)
        elif len(self._timers) < MOST_PLANNED:
            loop = asyncio.get_running_loop()
            self._timers[table.id] = loop.call_later(seconds, self._enqueue, queue, table.id, table.version)

    def _enqueue(self, queue: asyncio.Queue[str], table_id: str, version: int | None) -> None:
        if timer := self._timers.pop(table_id, None):
            timer.cancel()
        if table_id not in self._queued:
            if queue.qsize() >= MOST_PLANNED:
                return
            queue.put_nowait(table_id)
        self._queued[table_id] = version

    async def _sweep(self) -> None:
        store = self._ledger.store
        grace = _OWNER_GRACE_MS if store.shared else 0
        while True:
            with suppress(Refused):
                for table_id in await self._ledger.read(
                    store.due, now() - grace, _SWEEP_TABLES + len(self._broken)
                ):
                    if table_id not in self._queued and table_id not in self._broken:
                        self._enqueue(self._with_people, table_id, None)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _work(self, queue: asyncio.Queue[str]) -> None:
        while True:
            table_id = await queue.get()
            try:
                await self._act(table_id, self._queued.pop(table_id))
            except Refused as refused:
                if refused.code not in ("StorageUnavailable", "Overloaded"):
                    self._set_aside(table_id, refused.code)
            except Exception as error:
                self._set_aside(table_id, type(error).__name__)
            await asyncio.sleep(0)

    async def _act(self, table_id: str, version: int | None) -> None:
        async def decide(table: Table) -> Sequence[Table]:
            # A node whose bot or timer moved first goes on alone. A client's write must not put us off.
            overtaken = table.version != version and table.last.by != "client"
            due = None if overtaken else next_due(table)
            if due is None:
                return ()
            if due.at > now():
                self.plan(table)
                return ()
            return [play_due(table, due, now())]

        if version is None:
            version = (await self._ledger.latest(table_id)).table.version
        await self._ledger.change(table_id, decide)

    def _set_aside(self, table_id: str, cause: str) -> None:
        logger.error("The bot or timer of table %s cannot move: %s.", table_id, cause)
        if len(self._broken) < MOST_PLANNED:
            self._broken.add(table_id)
            asyncio.get_running_loop().call_later(_BROKEN_TABLE_SECONDS, self._broken.discard, table_id)
