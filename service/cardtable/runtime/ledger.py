"""The one way in which tables are read and changed: load, decide, append, and again on a conflict."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from cardtable.errors import Refused
from cardtable.runtime.archive import Archive
from cardtable.runtime.derived import CHECKPOINT_EVERY, Draft, RetryKey
from cardtable.runtime.limits import Queues, Turn, overloaded
from cardtable.runtime.metrics import Metrics
from cardtable.runtime.reader import Reader
from cardtable.runtime.versions import Cache, Watchers
from cardtable.runtime.writer import Writer
from cardtable.store.log import Store
from cardtable.tables.access import find_caller, viewer_of
from cardtable.tables.snapshot import Version
from cardtable.tables.table import Table

TABLE_ID_BYTES = 16
_TABLE_ID = re.compile(r"[0-9a-f]{32}")
_MOST_ATTEMPTS = 25
# Someone who may not act learns nothing from a key, and a freed seat's token gets no answer replayed.
_NEVER_REPLAYED = frozenset({"TokenRequired", "InvalidToken", "Forbidden"})

Decide = Callable[[Table], Awaitable[Sequence[Table]]]
"""Gives the versions to append, this table's last, or none if there is nothing to do."""


class Outcome(NamedTuple):
    version: Version
    latest: Table
    replayed: bool = False


class Ledger:
    def __init__(self, store: Store, metrics: Metrics) -> None:
        self.store = store
        self.metrics = metrics
        self.read = Reader(store)
        self.writer = Writer(store, metrics)
        self.archive = Archive(store, self.read)
        self.cache = Cache()
        self.watchers = Watchers()
        self.on_commit: list[Callable[[Table], None]] = []
        self._turns: Queues = {}

    async def latest(self, table_id: str) -> Version:
        cached = self.cache.get(table_id)
        if cached and (not self.store.shared or await self._head(table_id) == cached.table.version):
            self.metrics.cache_hits += 1
            return cached
        async with Turn(self._turns, table_id):
            return await self._load(table_id, confirm=self.store.shared)

    async def at(self, latest: Version, version: int) -> Version:
        head = latest.table.version
        if version > head:
            raise Refused("VersionNotFound", f"This table has versions 0 to {head}, and no later one yet.")
        return latest if version == head else Version(await self.archive.table_at(latest.table.id, version))

    async def change(
        self, table_id: str, decide: Decide, key: RetryKey | None = None, token_hash: str | None = None
    ) -> Outcome:
        """The cache is trusted for an append, which the log's key checks, but confirmed for anything else."""
        async with Turn(self._turns, table_id):
            conflicted = False
            confirm = False
            for _ in range(_MOST_ATTEMPTS):
                current = await self._load(table_id, confirm=confirm)
                refused: Refused | None = None
                try:
                    tables = await decide(current.table)
                except Refused as error:
                    tables, refused = (), error
                if not tables and self.store.shared and not confirm:
                    confirm = True
                    continue
                admitted = refused is None or refused.code not in _NEVER_REPLAYED
                may_be_retry = admitted and (conflicted or not tables)
                if key and may_be_retry and (replay := await self.replay(table_id, key, current)):
                    return replay
                if refused:
                    raise refused
                if not tables:
                    return Outcome(current, current.table)
                draft = Draft()
                for table in tables:
                    draft.add(table)
                if committed := await self.commit(draft, key, current, token_hash):
                    return Outcome(committed, committed.table)
                conflicted = confirm = True
            raise overloaded("changes to this table")

    async def commit(
        self, draft: Draft, key: RetryKey | None, before: Version | None = None, token_hash: str | None = None
    ) -> Version | None:
        """Appends and publishes. Gives the draft's last version, or None if another writer was first."""
        versions = [Version(table, before) for table in draft.tables.values()]
        # Snapshots written now, with other moves', cost less than between one socket write and the next.
        newest = versions[-1]
        for viewer in self.watchers.viewers(newest.table.id):
            newest.snapshot(viewer)
        if token_hash:
            newest.snapshot(viewer_of(newest.table, find_caller(newest.table, token_hash)))

        def on_outcome(stands: bool) -> None:
            for version in versions:
                if stands:
                    self._publish(version)
                    for listener in self.on_commit:
                        listener(version.table)
                elif not self.store.shared:  # A shared store's head is asked anyway.
                    self.cache.evict(version.table.id)

        append = draft.finish(key, before.table if before else None)
        return newest if await self.writer.append(append, on_outcome) else None

    async def replay(self, table_id: str, key: RetryKey, known: Version | None = None) -> Outcome | None:
        """The version that this key made, if any. Whoever holds the table's turn passes `known`."""
        found = await self.read(self.store.find_key, table_id, key.key_hash)
        if found is None:
            return None
        version, request_hash = found
        if request_hash != key.request_hash:
            raise Refused(
                "IdempotencyKeyReused", "That Idempotency-Key was used for another request: send a new one."
            )
        if known is None:
            known = await self.latest(table_id)
        elif known.table.version < version:
            known = await self._load(table_id, confirm=True)
        return Outcome(await self.at(known, version), known.table, replayed=True)

    async def _load(self, table_id: str, *, confirm: bool) -> Version:
        """The caller holds the table's turn."""
        cached = self.cache.get(table_id)
        head = await self._head(table_id) if confirm or cached is None else cached.table.version
        if cached and head == cached.table.version:
            self.metrics.cache_hits += 1
            return cached
        self.metrics.cache_misses += 1
        if cached and 0 < head - cached.table.version <= CHECKPOINT_EVERY:
            async for table in self.archive.following(cached.table, head):
                loaded = self._publish(Version(table))
            return loaded
        if cached:
            self.cache.evict(table_id)
        return self._publish(Version(await self.archive.table_at(table_id, head)))

    async def _head(self, table_id: str) -> int:
        head = await self.read(self.store.head, table_id) if _TABLE_ID.fullmatch(table_id) else None
        if head is None:
            raise Refused("TableNotFound", "There is no table with that id.")
        return head

    def _publish(self, version: Version) -> Version:
        self.cache.put(version)
        self.watchers.publish(version)
        return version
