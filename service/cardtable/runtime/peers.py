"""Keeping this node's watchers up with what other nodes write."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from cardtable.errors import Refused
from cardtable.runtime.ledger import Ledger
from cardtable.tables.table import Table

# Notices can be lost, so every watched table's head is also asked for this often.
_POLL_SECONDS = 1
_REFRESHES_AT_ONCE = 32


class Peers:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._written: set[str] = set()
        self._has_written = asyncio.Event()
        self._hinted: set[str] = set()
        self._has_hints = asyncio.Event()
        ledger.on_commit.append(self._note_commit)

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        loop = asyncio.get_running_loop()

        def on_change(table_ids: list[str]) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._note_hint, table_ids)

        self._ledger.store.listen(on_change)
        return [self._announce(), self._refresh(), self._poll()]

    def _note_commit(self, table: Table) -> None:
        self._written.add(table.id)
        self._has_written.set()

    def _note_hint(self, table_ids: list[str]) -> None:
        self._hinted.update(table_id for table_id in table_ids if table_id in self._ledger.watchers.seen)
        self._has_hints.set()

    async def _announce(self) -> None:
        while await self._has_written.wait():
            self._has_written.clear()
            written, self._written = self._written, set()
            with suppress(Refused):
                await self._ledger.read(self._ledger.store.announce, written)

    async def _refresh(self) -> None:
        while await self._has_hints.wait():
            self._has_hints.clear()
            while self._hinted:
                some = [self._hinted.pop() for _ in range(min(len(self._hinted), _REFRESHES_AT_ONCE))]
                await asyncio.gather(*map(self._publish_latest, some))

    async def _publish_latest(self, table_id: str) -> None:
        with suppress(Refused):
            self._ledger.watchers.publish(await self._ledger.latest(table_id))

    async def _poll(self) -> None:
        seen = self._ledger.watchers.seen
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(Refused):
                heads = await self._ledger.read(self._ledger.store.heads, list(seen))
                self._note_hint(
                    [table_id for table_id, head in heads.items() if head > seen.get(table_id, head)]
                )
