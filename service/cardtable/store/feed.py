"""The feed: the versions of some tables, in the order in which they were committed.

Positions are given out under a lock that lasts until the commit, so a reader that sees one has seen all
before it. They never lag the clock's microseconds: a database that lost its last commits, in a failover or
a restore, does not give out their positions again.
"""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Integer, Text, bindparam, func, insert, select, union_all, update

from cardtable.store.bulk import incoming, outgoing, unpack
from cardtable.store.models import FEED, FEED_FLOOR, LOG
from cardtable.store.rows import Append, FeedRow
from cardtable.store.statements import checksum_at, is_shown

_CURSOR = re.compile(r"0|[1-9][0-9]{15}")
_A_DAY = 86_400 * 10**6

_HIGHEST = union_all(
    select(func.max(FEED.c.position).label("position")), select(FEED_FLOOR.c.position)
).subquery()
END = select(func.max(_HIGHEST.c.position))
_TOP = select(func.max(FEED.c.position)).scalar_subquery()
RAISE_FLOOR = update(FEED_FLOOR).where(FEED_FLOOR.c.position < _TOP).values(position=_TOP)

_NEW = incoming({"offset": BigInteger(), "table_id": Text(), "first": Integer(), "last": Integer()})
_START = func.max(END.scalar_subquery(), bindparam("now"))
INSERT_ON_SQLITE = insert(FEED).from_select(FEED.c.keys(), select(_START + _NEW.c.offset, *_NEW.c[1:]))

_PAGE = (
    select(FEED, checksum_at(FEED.c.table_id, FEED.c.last_version))
    .where(FEED.c.position > bindparam("after"), is_shown(FEED.c.table_id))
    .order_by(FEED.c.position)
    .limit(bindparam("limit"))
    .subquery()
)
_RUNS = select(outgoing(*_PAGE.c))
_CHECKSUMS = select(outgoing(LOG.c.version, LOG.c.checksum)).where(
    LOG.c.table_id == bindparam("table_id"), LOG.c.version.between(bindparam("first"), bindparam("last"))
)


class Run(NamedTuple):
    offset: int  # Of its last version, from the position at which the feed ends.
    table_id: str
    first: int
    last: int


def is_cursor(text: str) -> bool:
    return _CURSOR.fullmatch(text) is not None


def is_far_ahead(cursor: str) -> bool:
    """Of the clock, by more than nodes' clocks could differ."""
    return int(cursor) > now() + _A_DAY


def now() -> int:
    return max(time.time_ns() // 1000, 10**15)  # A cursor has 16 digits, even if the clock is not set.


def runs_of(appends: Iterable[Append]) -> list[Run]:
    runs, offset = [], 0
    for append in appends:
        for table_id, rows in groupby(append.rows if append.fed else (), lambda row: row.table_id):
            versions = [row.version for row in rows]
            offset += versions[-1] - versions[0] + 1
            runs.append(Run(offset, table_id, versions[0], versions[-1]))
    return runs


def read(query: Callable[..., Sequence[Any]], after: int, limit: int) -> list[FeedRow]:
    rows: list[FeedRow] = []
    while runs := sorted(unpack(query(_RUNS, after=after, limit=limit)[0][0])):
        for position, table_id, first, last, last_checksum in runs:
            origin = position - last  # Where the table's version 0 would be.
            start = max(first, after + 1 - origin)
            if start == last:
                found = [] if last_checksum is None else [(last, last_checksum)]
            else:
                until = min(last, start + limit - len(rows) - 1)
                found = sorted(unpack(query(_CHECKSUMS, table_id=table_id, first=start, last=until)[0][0]))
            rows += (FeedRow(str(origin + version), table_id, version, written) for version, written in found)
            if len(rows) == limit:
                return rows
        if rows:
            break
        after = runs[-1][0]  # Their tables have gone meanwhile, which must not look like the end.
    return rows
