"""Every way to read a table, at once or as it changes."""

import asyncio
from contextlib import suppress
from typing import Any

from cardtable.games.model import Status, Viewer
from cardtable.games.moves import move_fields
from cardtable.runtime.calls import Answer, Call
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import paced
from cardtable.runtime.stream import Stream
from cardtable.store.rows import Listed
from cardtable.tables.access import identify, viewer_of
from cardtable.tables.record import record_of, require_record
from cardtable.tables.snapshot import Version, entry_fields, entry_of


class Queries:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    async def snapshot(self, call: Call, version: int | None) -> Answer:
        latest, viewer = await self._admit(call)
        shown = latest if version is None else await self._ledger.at(latest, version)
        return Answer(call.table_id, shown.table.version, shown.snapshot(viewer), shown is latest)

    async def next_snapshot(
        self, call: Call, after: int, seconds: float, gone: asyncio.Future[Any]
    ) -> Answer:
        """Version `after` + 1 as soon as it exists, or else the current one."""
        self._ledger.watchers.require_room()
        with self._ledger.watchers.watch(call.table_id) as watcher, suppress(TimeoutError):
            gone.add_done_callback(lambda _: watcher.close())
            head = (await self._admit(call))[0].table.version
            async with asyncio.timeout(seconds):
                while head <= after and not watcher.closed:
                    if not watcher.queue:
                        await watcher.wait()
                    while watcher.queue:
                        head = max(head, watcher.queue.pop().table.version)
        latest, viewer = await self._admit(call)
        shown = await self._ledger.at(latest, min(after + 1, latest.table.version))
        return Answer(call.table_id, shown.table.version, shown.snapshot(viewer), shown is latest)

    async def entries(self, call: Call, after: int, limit: int) -> dict[str, Any]:
        latest, viewer = await self._admit(call)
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
        latest, _ = await self._admit(call)
        require_record(latest.table)
        cut = latest if version is None else await self._ledger.at(latest, version)
        table, moves = await self._ledger.archive.from_start(call.table_id, cut.table.version)
        if table.state is None:  # The seats are not settled before the deal.
            table = latest.table
        return record_of(table, [move async for move in paced(map(move_fields, moves))])

    async def listing(
        self, status: Status | None, before: tuple[int, str] | None, limit: int
    ) -> list[Listed]:
        return await self._ledger.read(self._ledger.store.listing, status, before, limit)

    async def stream(self, call: Call, after: int | None) -> Stream:
        """Refuses now, if it is going to: once a stream has begun it can only end."""
        self._ledger.watchers.require_room()
        latest, _ = await self._admit(call)
        if after is not None and after > latest.table.version:
            await self._ledger.at(latest, after)
        return Stream(self._ledger, call, latest.table.version - 1 if after is None else after)

    async def _admit(self, call: Call) -> tuple[Version, Viewer]:
        latest = await self._ledger.latest(call.table_id)
        return latest, viewer_of(latest.table, identify(latest.table, call.token_hash))
