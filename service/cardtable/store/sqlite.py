"""The store in one SQLite file."""

import sqlite3
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Engine, QueuePool, Table, create_engine, delete, insert, inspect, text
from sqlalchemy.exc import SQLAlchemyError

from cardtable.store import appending, deleting, feed, schema
from cardtable.store.bulk import pack
from cardtable.store.connection import WriteConnection
from cardtable.store.errors import CannotOpen, cause_of, storage_errors
from cardtable.store.log import READ_CONNECTIONS, Mode, Store
from cardtable.store.models import HIDDEN
from cardtable.store.rows import Append

_BUSY_SECONDS = 2
_GIVE_WAY_SECONDS = 0.001  # Python's locks are not fair: a thread that waits needs time to take its turn.
# NORMAL would lose acknowledged commits on power loss, which no kill test can show.
_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "fullfsync = ON",
    "journal_size_limit = 16777216",
)


class _SqliteConnection(WriteConnection):
    @contextmanager
    def deleting(self, table: Table) -> Iterator[None]:
        # No other connection sees the trigger go, and a rollback also puts it back.
        trigger = f"{table.name}_no_delete"
        definition = text("SELECT sql FROM sqlite_master WHERE name = :name")
        restore = self._connect().scalar(definition, {"name": trigger})
        self.execute(f"DROP TRIGGER {trigger}")
        yield
        self.execute(restore)

    def _begin(self, table_ids: Collection[str]) -> None:
        self.execute("BEGIN IMMEDIATE")

    def _commit(self, fed: Sequence[feed.Run]) -> None:
        if fed:
            self._connect().execute(feed.INSERT_ON_SQLITE, {"rows": pack(fed), "now": feed.now()})
        self.execute("COMMIT")


class SqliteStore(Store):
    def __init__(self, name: str, reading: Engine, writing: WriteConnection, resources: ExitStack) -> None:
        super().__init__(name, reading, writing, resources)
        self._importing = threading.Lock()

    def append_long(self, append: Append) -> bool:
        """SQLite has one transaction at a time, so this is many, and the table is hidden until the last."""
        table_id = append.rows[0].table_id
        pieces = list(appending.pieces(append))
        with storage_errors(), self._importing:
            self.sweep()
            try:
                for piece in pieces:
                    is_last = piece is pieces[-1]
                    with self.writing.transaction(
                        fed=feed.runs_of([append]) if is_last else ()
                    ) as connection:
                        if piece is pieces[0]:
                            connection.execute(insert(HIDDEN), {"table_id": table_id})
                        if is_last:
                            connection.execute(delete(HIDDEN).where(HIDDEN.c.table_id == table_id))
                        appending.write(connection, [piece])
                    time.sleep(_GIVE_WAY_SECONDS)
            except appending.LOST:
                self.sweep()
                return False
        return True

    def sweep(self) -> None:
        """Removes what is left of hidden tables, in transactions for which even a full disk has room."""
        while deleting.sweep(self.writing, 250):
            time.sleep(_GIVE_WAY_SECONDS)


def open_sqlite(path: Path, mode: Mode) -> Store:
    if path.name == ":memory:":
        raise CannotOpen("An in-memory database would lose every move: give a file's path.")
    path = path.expanduser().resolve()
    with ExitStack() as resources:
        try:
            _check_path(path, mode)
            if mode != "read":
                resources.enter_context(_lock(path, mode))
            writer, reader = _engine(path, writes=mode != "read"), _engine(path, writes=False)
            writing = _SqliteConnection(writer)
            # Closed in reverse: the writer goes last, and so folds the WAL into the file.
            for close in (writer.dispose, writing.close, reader.dispose):
                resources.callback(close)
            if not path.exists() or _needs_upgrade(reader, path, mode):
                with writing.transaction() as connection:
                    schema.upgrade(connection)
            if mode == "serve":
                # A process that was killed may have left a commit that was written but not yet synced.
                writing.execute("PRAGMA wal_checkpoint(PASSIVE)")
        except (SQLAlchemyError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else cause_of(error)
            raise CannotOpen(f"{path} cannot be opened: {cause}.") from None
        return SqliteStore(str(path), reader, writing, resources.pop_all())


def _check_path(path: Path, mode: Mode) -> None:
    if path.is_dir():
        raise CannotOpen(f"{path} is a folder: give a file's path.")
    if mode != "serve" and not path.exists():
        raise CannotOpen(f"There is no database at {path}.")
    if not path.parent.is_dir():
        raise CannotOpen(f"The folder {path.parent} does not exist.")


def _lock(path: Path, mode: Mode) -> ExitStack:
    """One writer only: two that write and checkpoint are reported to corrupt SQLite before 3.51.3."""
    held = ExitStack()
    try:
        held.enter_context(FileLock(f"{path}.lock", blocking=False, thread_local=False))
    except Timeout:
        advice = "To run several servers, use PostgreSQL." if mode == "serve" else "Stop it first."
        raise CannotOpen(f"{path} is in use by another cardtable process. {advice}") from None
    return held


def _needs_upgrade(reader: Engine, path: Path, mode: Mode) -> bool:
    with reader.connect() as connection:
        tables = inspect(connection).get_table_names()
        if tables and "alembic_version" not in tables:
            raise CannotOpen(f"{path} is another program's database.")
        return schema.needs_upgrade(connection, str(path), mode)


def _engine(path: Path, *, writes: bool) -> Engine:
    def connect() -> sqlite3.Connection:
        uri = f"{path.as_uri()}?mode={'rwc' if writes else 'ro'}"
        connection = sqlite3.connect(
            uri, timeout=_BUSY_SECONDS, uri=True, check_same_thread=False, cached_statements=256
        )
        # Damaged text must fail its table's checksum, not the whole read.
        connection.text_factory = lambda data: data.decode(errors="replace")
        try:
            for pragma in _WRITER_PRAGMAS if writes else ():
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine(
        "sqlite://",
        creator=connect,
        poolclass=QueuePool,
        pool_size=1 if writes else READ_CONNECTIONS,
        max_overflow=0 if writes else 1,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
    )
