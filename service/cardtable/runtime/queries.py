"""Every way to read tables, at once or as they change."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from typing import Any

from cardtable.games.model import Status
from cardtable.games.moves import move_fields
from cardtable.runtime.cache import CachedTable
from cardtable.runtime.calls import Answer, Call, Message
from cardtable.runtime.feed import Feed
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import paced
from cardtable.runtime.scheduler import Scheduler
from cardtable.runtime.stream import messages
from cardtable.runtime.summaries import page_of, read_cursor
from cardtable.tables.access import Audience
from cardtable.tables.record import record_of, require_record
from cardtable.tables.snapshot import entry_fields, entry_of
from cardtable.tables.views import TableList


class Queries:
    def __init__(self, ledger: Ledger, scheduler: Scheduler) -> None:
        self._ledger = ledger
        self._scheduler = scheduler
        self._feed = Feed(ledger)

    async def snapshot(self, call: Call, version: int | None) -> Answer:
        latest, audience = await self._admit(call)
        return self._answer(
            latest if version is None else await self._ledger.at(latest, version), latest, audience
        )

    async def next_snapshot(self, call: Call, after: int, seconds: float) -> Answer:
        """Version `after` + 1 as soon as it exists, or else the current one."""
        self._ledger.watchers.require_room()
        wanted = None
        with self._ledger.watchers.watch(call.table_id) as watcher, suppress(TimeoutError):
            table = (await self._admit(call))[0].table
            self._scheduler.hurry(table)
            head = table.version
            async with asyncio.timeout(seconds):
                while head <= after and not watcher.closed:
                    await watcher.wait()
                    for cached in watcher.queue:
                        head = max(head, cached.table.version)
                        wanted = cached if cached.table.version == after + 1 else wanted
        latest, audience = await self._admit(call)
        if wanted is None or watcher.closed or latest.table.version <= after + 1:
            wanted = await self._ledger.at(latest, min(after + 1, latest.table.version))
        return self._answer(wanted, latest, audience)

    async def entries(self, call: Call, after: int, limit: int) -> dict[str, Any]:
        latest, (viewer, _) = await self._admit(call)
        head = latest.table.version
        last = min(after + limit, head)
        entries = []
        if after < head:
            first = (await self._ledger.at(latest, after + 1)).table
            entries.append(entry_fields(entry_of(first, viewer)))
            async for table in self._ledger.archive.following(first, last, with_game=False):
                entries.append(entry_fields(entry_of(table, viewer)))
        return {"entries": entries, "next": last if last < head else None}

    async def record(self, call: Call, version: int | None) -> dict[str, Any]:
        latest = await self._ledger.latest(call.table_id)
        require_record(latest.table, call.caller_at(latest.table))
        cut = latest if version is None else await self._ledger.at(latest, version)
        table, moves = await self._ledger.archive.from_start(call.table_id, cut.table.version)
        if table.state is None:  # The seats are not settled before the deal.
            table = latest.table
        return record_of(table, [move async for move in paced(map(move_fields, moves))])

    async def listing(
        self,
        statuses: Sequence[Status],
        cursor: str | None,
        limit: int,
        ref: str | None = None,
        player: str | None = None,
    ) -> TableList:
        listing, before = self._ledger.store.listing, read_cursor(cursor)
        return page_of(await self._ledger.read(listing, statuses, before, limit + 1, ref, player), limit)

    async def stream(self, call: Call, after: int | None) -> AsyncGenerator[Message, None]:
        """Refuses now, if it is going to: once a stream has begun it can only end."""
        self._ledger.watchers.require_room()
        latest, audience = await self._admit(call)
        seat = audience.viewer.seat
        if call.seat and seat and (token_hash := latest.table.occupant(seat).token_hash):
            call = Call(call.table_id, token_hash)  # So it ends if the seat is freed.
        if after is not None and after > latest.table.version:
            await self._ledger.at(latest, after)
        self._scheduler.hurry(latest.table)
        return messages(self._ledger, call, latest.table.version - 1 if after is None else after)

    async def feed(self, after: str | None) -> AsyncGenerator[Message, None]:
        """From a cursor on, or from now."""
        self._ledger.watchers.require_room()
        return self._feed.messages(await self._feed.start(after))

    async def _admit(self, call: Call) -> tuple[CachedTable, Audience]:
        latest = await self._ledger.latest(call.table_id)
        return latest, call.audience_at(latest.table)

    def _answer(self, shown: CachedTable, latest: CachedTable, audience: Audience) -> Answer:
        table, snapshot = shown.table, self._ledger.cache.snapshot(shown, audience)
        return Answer(
            table.id, table.version, snapshot, shown is latest, audience.has_key or not table.is_open
        )
