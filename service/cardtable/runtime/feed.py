"""Every version of every managed table, as one stream. The store orders it; memory only saves reads."""

from collections import OrderedDict
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

from cardtable.errors import Refused, invalid
from cardtable.runtime.archive import Diverged
from cardtable.runtime.cache import CachedTable
from cardtable.runtime.calls import Message
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import paced
from cardtable.runtime.watchers import EVERY_TABLE, pinged
from cardtable.store.rows import FeedRow
from cardtable.tables.access import MANAGER, SPECTATOR, audience_of
from cardtable.tables.table import Table

_PAGE = 256
_RECENT_VERSIONS = 2048
# These hold up one table, and must not hold up the others.
_SKIPPED = ("TableNotFound", "TableDamaged", "TableUnreadable")


class Feed:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._readers = 0
        self._recent = OrderedDict[tuple[str, int], CachedTable]()
        ledger.on_commit.append(self._note_commit)

    async def start(self, after: str | None) -> str:
        store = self._ledger.store
        if after is None:
            return await self._ledger.read(store.feed_end)
        if not await self._ledger.read(store.is_cursor, after):
            raise invalid("after", "It must be the id of one of the feed's messages, or 0 for the beginning.")
        return after

    async def messages(self, cursor: str) -> AsyncGenerator[Message, None]:
        """It ends on a refusal, and when the service stops: the reader resumes at its cursor."""
        ledger = self._ledger
        watching = ledger.watchers.watch(EVERY_TABLE)
        self._readers += 1
        try:
            with watching as watcher, pinged(watcher), ledger.metrics.open_stream(), suppress(Refused):
                yield Message(cursor)
                while not watcher.closed:
                    if watcher.ping_due:
                        watcher.ping_due = False
                        yield Message()
                    rows = await ledger.read(ledger.store.feed, cursor, _PAGE)
                    versions = await self._versions(rows)
                    for row in rows:
                        if cached := versions.pop((row.table_id, row.version), None):
                            yield Message(row.cursor, _both_views(cached))
                        cursor = row.cursor
                    if not rows:
                        await watcher.wait()
        finally:
            self._readers -= 1
            if not self._readers:
                self._recent.clear()

    def _note_commit(self, cached: CachedTable) -> None:
        if self._readers and cached.table.is_managed:
            self._remember(cached)
            self._ledger.watchers.wake(EVERY_TABLE)

    def _remember(self, cached: CachedTable) -> None:
        self._recent[cached.table.id, cached.table.version] = cached
        if len(self._recent) > _RECENT_VERSIONS:
            self._recent.popitem(last=False)

    async def _versions(self, rows: Sequence[FeedRow]) -> dict[tuple[str, int], CachedTable]:
        """Those that were not written here just now are read a table at a time."""
        versions, missing = {}, dict[str, list[int]]()
        for row in rows:
            known = self._recent.get((row.table_id, row.version))
            if known and known.checksum == row.checksum:
                versions[row.table_id, row.version] = known
            else:
                missing.setdefault(row.table_id, []).append(row.version)
        async for table_id, wanted in paced(missing.items()):
            try:
                tables = await self._rebuilt(table_id, wanted[0], wanted[-1])
            except Refused as refused:
                if refused.code not in _SKIPPED:
                    raise
            else:
                versions |= {(table_id, table.version): CachedTable(table) for table in tables}
                self._remember(CachedTable(tables[-1]))
        return versions

    async def _rebuilt(self, table_id: str, first: int, last: int) -> list[Table]:
        archive = self._ledger.archive
        if before := self._recent.pop((table_id, first - 1), None):
            with suppress(Diverged):
                return [table async for table in archive.following(before.table, last)]
        start = (await archive.load(table_id, first)).table
        return [start, *([table async for table in archive.following(start, last)] if last > first else ())]


def _both_views(cached: CachedTable) -> bytes:
    """Each goes by that version alone, so a game's end shows nothing more of its earlier versions."""
    table = cached.table
    public = cached.peek(audience_of(table, SPECTATOR))
    return b'{"public":%b,"full":%b}' % (public, cached.peek(audience_of(table, MANAGER, has_key=True)))
