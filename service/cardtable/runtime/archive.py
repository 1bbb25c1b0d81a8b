"""Any version of any table, rebuilt from the log."""

import logging
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice

from cardtable.errors import Refused
from cardtable.games.moves import Move
from cardtable.runtime.derived import CHECKPOINT_EVERY, release
from cardtable.runtime.limits import Gate, paced
from cardtable.runtime.reader import Reader
from cardtable.store.errors import Damaged
from cardtable.store.log import Store
from cardtable.tables.codec import UNREADABLE, read_checkpoint, read_entry, rewind_target, why_unreadable
from cardtable.tables.events import Rewound
from cardtable.tables.history import rebuild
from cardtable.tables.table import Table, advance, fold

logger = logging.getLogger("cardtable")

_SHORT_LOG = 5 * CHECKPOINT_EVERY
_PAGE = 1000


class Archive:
    """Callers ask only for versions that exist."""

    def __init__(self, store: Store, read: Reader) -> None:
        self._store = store
        self._read = read
        self._long_logs = Gate(2, 256, "long games to read")

    async def table_at(self, table_id: str, version: int) -> Table:
        with _reporting_damage(table_id):
            table = await self._checkpoint(table_id, version)
            if table is None or version - table.version > _SHORT_LOG:
                return (await self.from_start(table_id, version))[0]
            entries = await self._entries(table_id, table.version + 1, version)
            if any(rewind_target(text) is not None for text in entries):
                return (await self.from_start(table_id, version))[0]
            async for text in paced(entries):
                table = fold(table, read_entry(table, text))
            return table

    async def from_start(self, table_id: str, version: int) -> tuple[Table, list[Move]]:
        """The table, and the moves that stand after rewinds."""
        moves = []
        async with self._long_logs if version > _SHORT_LOG else nullcontext():
            with _reporting_damage(table_id):
                async for table, stands in self._rebuild(table_id, version):
                    if stands and table.last.move:
                        moves.append(table.last.move)
        return table, moves

    async def following(self, table: Table, last: int, *, with_game: bool = True) -> AsyncIterator[Table]:
        """Each version after `table`, up to `last`. Without the game, only seats and entries are kept up."""
        with _reporting_damage(table.id):
            async for text in paced(await self._entries(table.id, table.version + 1, last)):
                entry = read_entry(table, text)
                if not with_game:
                    table = advance(table, entry, None, closed=False)
                elif rewind_target(text) is None:
                    table = fold(table, entry)
                else:
                    table = await self.table_at(table.id, table.version + 1)
                yield table

    async def _rebuild(self, table_id: str, version: int) -> AsyncIterator[tuple[Table, bool]]:
        """A whole log may not fit in memory, so a long one is read twice: for its rewinds, then to fold."""
        if version < _PAGE:
            async for step in paced(rebuild(table_id, await self._entries(table_id, 0, version))):
                yield step
            return
        outline = await self._entries(table_id, 0, 0)
        async for page in self._pages(table_id, 1, version):
            outline += [text if Rewound.type in text else "" for text in page]
        unfolded = deque[str]()
        steps = rebuild(table_id, outline, (unfolded.popleft() for _ in outline))
        async for page in self._pages(table_id, 0, version):
            unfolded += page
            async for step in paced(islice(steps, len(page))):
                yield step

    async def _checkpoint(self, table_id: str, at_most: int) -> Table | None:
        data = await self._read(self._store.checkpoint, table_id, at_most, release())
        with suppress(*UNREADABLE):  # It is derived, so the log can do without it.
            return None if data is None else read_checkpoint(table_id, data)
        return None

    async def _entries(self, table_id: str, first: int, last: int) -> list[str]:
        return [text async for page in self._pages(table_id, first, last) for text in page]

    async def _pages(self, table_id: str, first: int, last: int) -> AsyncIterator[list[str]]:
        for start in range(first, last + 1, _PAGE):
            yield await self._read(self._store.entries, table_id, start, min(last, start + _PAGE - 1))


@contextmanager
def _reporting_damage(table_id: str) -> Iterator[None]:
    try:
        yield
    except (Damaged, *UNREADABLE) as error:
        cause = str(error) if isinstance(error, Damaged) else why_unreadable(error)
        logger.error("Table %s is damaged: %s.", table_id, cause)
        detail = f"This table's log is damaged: {cause}. The operator can restore it from a backup."
        raise Refused("TableDamaged", detail) from None
