"""What an operator does to a whole database: inspect, back up, copy and prune it."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, delete, exists, func, insert, select, text, tuple_, union
from sqlalchemy.exc import SQLAlchemyError

from cardtable.store import bulk, open_store
from cardtable.store.errors import CannotOpen, StorageError, storage_errors
from cardtable.store.log import Store
from cardtable.store.models import CHECKPOINTS, FEED, FEED_FLOOR, LOG, SALTS, SUMMARIES
from cardtable.store.rows import Summary
from cardtable.store.statements import is_shown

_PAGE = 500


class Latest(NamedTuple):
    """Where a table's log and what derives from it stood, all at one moment."""

    version: int | None
    checkpoint: int | None
    summary: Summary | None


class Idle(NamedTuple):
    table_id: str
    status: str | None
    version: int
    written_at: int


def _highest_version(table: Table) -> Any:
    return select(func.max(table.c.version)).where(table.c.table_id == bindparam("id")).scalar_subquery()


_VERSIONS = select(_highest_version(LOG).label("log"), _highest_version(CHECKPOINTS).label("checkpoint"))
_LATEST = select(
    _VERSIONS.subquery().outerjoin(SUMMARIES, SUMMARIES.c.table_id == bindparam("id")),
)
_CHECKPOINTS_OF = select(CHECKPOINTS.c.version, CHECKPOINTS.c.data).where(
    CHECKPOINTS.c.table_id == bindparam("id"), CHECKPOINTS.c.release == bindparam("release")
)


def latest(store: Store, table_id: str) -> Latest:
    """One statement, so that a move made meanwhile cannot look like a disagreement."""
    version, checkpoint, *fields, players, due_since = store.query(_LATEST, id=table_id)[0]
    summary = Summary._make([*fields, tuple(bulk.unpack(players)), due_since]) if fields[0] else None
    return Latest(version, checkpoint, summary)


def checkpoints(store: Store, table_id: str, release: str) -> dict[int, bytes]:
    """By version, and still packed, as a table may have thousands."""
    return dict(store.query(_CHECKPOINTS_OF, id=table_id, release=release))


def unpack(checkpoint: bytes) -> bytes:
    try:
        return zlib.decompress(checkpoint)
    except zlib.error as error:
        raise ValueError(error) from None


def tables_without_log(store: Store) -> list[str]:
    """Those that only a summary or a checkpoint remembers."""
    traces = (
        select(derived.c.table_id).where(
            ~exists().where(LOG.c.table_id == derived.c.table_id), is_shown(derived.c.table_id)
        )
        for derived in (SUMMARIES, CHECKPOINTS)
    )
    return sorted(table_id for (table_id,) in store.query(union(*traces)))


def file_damage(store: Store) -> str | None:
    """The first fault that SQLite finds in its own pages and indexes."""
    if store.shared:
        return None
    try:
        verdict = str(store.query(text("PRAGMA integrity_check(1)"))[0][0])
    except StorageError as error:
        return str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def idle_tables(store: Store, since: int) -> Iterator[Idle]:
    """The tables whose last version was written at or before `since`."""
    heads = (
        select(LOG.c.table_id, func.max(LOG.c.version).label("version"))
        .where(LOG.c.table_id > bindparam("after"), is_shown(LOG.c.table_id))
        .group_by(LOG.c.table_id)
        .order_by(LOG.c.table_id)
        .limit(_PAGE)
        .subquery()
    )
    statement = (
        select(heads.c.table_id, SUMMARIES.c.status, heads.c.version, LOG.c.written_at)
        .select_from(heads)
        .join(LOG, (LOG.c.table_id == heads.c.table_id) & (LOG.c.version == heads.c.version))
        .outerjoin(SUMMARIES, SUMMARIES.c.table_id == heads.c.table_id)
        .order_by(heads.c.table_id)
    )
    after = ""
    while page := store.query(statement, after=after):
        yield from (Idle(*row) for row in page if row.written_at <= since)
        after = page[-1].table_id


def write_backup(source: Store, path: Path) -> None:
    """Writes the database, as it is at one moment, to a new SQLite file that needs no other beside it."""
    with storage_errors():
        if source.shared:
            with open_store(str(path)) as target:
                _transfer(source, target)
                target.writing.execute("PRAGMA journal_mode = DELETE")
        else:
            with source.reading.connect() as connection:
                connection.detach()  # It loses the view that stands in for an upgrade, which VACUUM trips on.
                connection.execute(text("DROP VIEW IF EXISTS temp.summaries"))
                connection.execute(text("VACUUM INTO :path"), {"path": str(path)})


def copy_to_postgres(source: Store, url: str) -> tuple[str, int]:
    """Gives the target's name, and how many tables it now holds."""
    with storage_errors():
        with open_store(url) as migrated:
            migrated.writing.execute("SELECT pg_advisory_unlock_all()")  # Closing frees them only later.
        # No node may be running there: it would go on using the salt that the copy replaces.
        with open_store(url, "maintain") as target:
            if next(target.table_ids(), None) is not None:
                raise CannotOpen(f"{target.name} holds tables already: copy into an empty database.")
            return target.name, _transfer(source, target)


def _transfer(source: Store, target: Store) -> int:
    """Rows go as they are, checksums too, so that damage stays visible. Gives the number of tables."""
    with _one_moment(source) as reading, target.writing.transaction() as writing:
        with target.writing.deleting(SALTS):
            for table in (SALTS, SUMMARIES, CHECKPOINTS, FEED, FEED_FLOOR):
                writing.execute(delete(table))
        for table in (SALTS, LOG, SUMMARIES, CHECKPOINTS, FEED, FEED_FLOOR):  # Triggers fill `listings`.
            for page in _pages(reading, table):
                writing.execute(insert(table), page)
        return writing.execute(select(func.count(LOG.c.table_id.distinct()))).scalar_one()


def _pages(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    key = list(table.primary_key)
    statement = first = select(table).order_by(*key).limit(_PAGE)
    while page := [dict(row) for row in connection.execute(statement).mappings()]:
        yield page
        statement = first.where(tuple_(*key) > tuple(page[-1][column.name] for column in key))


@contextmanager
def _one_moment(store: Store) -> Iterator[Connection]:
    with store.reading.connect() as connection:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ" if store.shared else "BEGIN")
        try:
            yield connection
        finally:
            with suppress(SQLAlchemyError):
                connection.exec_driver_sql("ROLLBACK")
