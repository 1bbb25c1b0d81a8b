"""Any version of any table, rebuilt from the log."""

from collections.abc import AsyncIterator
from contextlib import nullcontext, suppress

from cardtable.errors import Refused
from cardtable.games.moves import Move
from cardtable.runtime.cache import CachedTable
from cardtable.runtime.draft import CHECKPOINT_EVERY, release
from cardtable.runtime.limits import Gate, paced
from cardtable.runtime.reader import Reader
from cardtable.runtime.unreadable import reporting
from cardtable.store.errors import Damaged
from cardtable.store.log import Store
from cardtable.tables.codec import UNREADABLE, UnknownGame, read_checkpoint, read_entry
from cardtable.tables.events import Rewound
from cardtable.tables.folding import advance, fold
from cardtable.tables.history import Replay, rewinds_in, standing_versions
from cardtable.tables.table import Table

_PAGE = 5 * CHECKPOINT_EVERY


class Diverged(Refused):
    """The log no longer holds a version that was read from it, as after a failover that lost its end."""

    def __init__(self) -> None:
        super().__init__("StorageUnavailable", "The database has gone back to an earlier state. Ask again.")


def no_such_table() -> Refused:
    return Refused("TableNotFound", "There is no table with that id.")


class Archive:
    def __init__(self, store: Store, read: Reader) -> None:
        self._store = store
        self._read = read
        # By length, so that a log waits only behind those of its own order of size.
        self._gates = [Gate(2, 256, "long games to read") for _ in range(2)]

    async def load(self, table_id: str, version: int | None = None) -> CachedTable:
        """The latest version, or an earlier one that exists."""
        with reporting(table_id):
            found = await self._read(self._store.load, table_id, release(), version, _PAGE)
            if found is None:
                raise no_such_table()
            last = found.head.version if version is None else version
            table = None
            if found.first + len(found.entries) > last:
                table = await _from_checkpoint(table_id, found.checkpoint, found.entries)
            return CachedTable(table or (await self.from_start(table_id, last))[0], found.head.checksum)

    async def from_start(self, table_id: str, version: int) -> tuple[Table, list[Move]]:
        """The table, and the moves that stand after rewinds."""
        async with self._gates[version > 10 * _PAGE] if version > _PAGE else nullcontext():
            with reporting(table_id):
                # A whole log may not fit in memory, so it is read twice: for its rewinds, then to fold.
                rewinds: dict[int, int] = {}
                async for first, page in self._pages(table_id, 0, version):
                    rewinds |= rewinds_in(page, first)
                replay, standing, moves = Replay(table_id, rewinds), standing_versions(rewinds, version), []
                async for _, page in self._pages(table_id, 0, version):
                    async for table in paced(map(replay.step, page)):
                        if table.last.move and table.version in standing:
                            moves.append(table.last.move)
                return replay.table, moves

    async def following(self, table: Table, last: int, *, with_game: bool = True) -> AsyncIterator[Table]:
        """Each version after `table`, up to `last`. Without the game, only seats and entries are kept up."""
        with reporting(table.id):
            async for first, page in self._pages(table.id, table.version, last):
                if first == table.version and read_entry(table, page.pop(0)) != table.last:
                    raise Diverged
                async for text in paced(page):
                    entry = read_entry(table, text)
                    if not with_game:
                        table = advance(table, entry, None)
                    elif isinstance(entry.events[0], Rewound):
                        table = (await self.load(table.id, table.version + 1)).table  # It has a checkpoint.
                    else:
                        table = fold(table, entry)
                    yield table

    async def _pages(self, table_id: str, first: int, last: int) -> AsyncIterator[tuple[int, list[str]]]:
        for start in range(first, last + 1, _PAGE):
            end = min(last, start + _PAGE - 1)
            try:
                yield start, await self._read(self._store.entries, table_id, start, end)
            except Damaged:
                head = await self._read(self._store.latest, table_id)
                if head is None:
                    raise no_such_table() from None  # It was deleted meanwhile.
                if head.version < end:
                    raise Diverged from None
                raise


async def _from_checkpoint(table_id: str, checkpoint: bytes | None, entries: list[str]) -> Table | None:
    """None if the log must be read from its start. With no checkpoint, `entries` begin at version 0."""
    rewinds, table = rewinds_in(entries), None
    if checkpoint is None:
        replay = Replay(table_id, rewinds)
        async for text in paced(entries):
            replay.step(text)
        return replay.table
    with suppress(UnknownGame, *UNREADABLE):  # It is derived, so the log can do without it.
        table = read_checkpoint(table_id, checkpoint)
    if table is None or rewinds:
        return None
    async for text in paced(entries):
        table = fold(table, read_entry(table, text))
    return table
