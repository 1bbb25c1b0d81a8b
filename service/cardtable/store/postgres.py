"""The store on PostgreSQL, which several nodes share."""

import contextlib
import secrets
import socket
import threading
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal
from weakref import WeakSet

import psycopg
from psycopg import sql
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, select
from sqlalchemy.exc import SQLAlchemyError

from cardtable.store import appending, feed, schema
from cardtable.store.bulk import pack
from cardtable.store.connection import WriteConnection
from cardtable.store.errors import CannotOpen, cause_of, storage_errors
from cardtable.store.log import READ_CONNECTIONS, Mode, Store
from cardtable.store.rows import Append

_CHANNEL = "cardtable"
_IDS_A_NOTICE = 200  # A notice holds under 8,000 bytes.
_LISTEN_SECONDS = 0.2
# Keys of advisory locks. Each node's writer shares _SERVING, which maintenance needs for itself alone.
_MIGRATING, _SERVING = 0x63617264_01, 0x63617264_02
_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    "SELECT count(pg_advisory_xact_lock(1667330660, key)) FROM unnest('{{{}}}'::int[]) AS key"
)
_FEED_AND_COMMIT = sql.SQL("SELECT cardtable_feed({}, {}); COMMIT")
_CONNECTION_DEFAULTS = {
    "application_name": "cardtable",
    "client_encoding": "utf8",
    "connect_timeout": "3",
    "keepalives_idle": "10",
    "tcp_user_timeout": "10000",
}


class _OpenConnections:
    """One engine's. A proxy can keep a dead one open for ever, which no TCP timeout notices."""

    def __init__(self, engine: Engine) -> None:
        self._connections = WeakSet[psycopg.Connection[Any]]()
        self._lock = threading.Lock()
        event.listen(engine, "connect", self._add, insert=True)

    def _add(self, connection: psycopg.Connection[Any], _: object) -> None:
        with self._lock:
            self._connections.add(connection)

    def hang_up(self) -> None:
        with self._lock:
            for connection in self._connections:
                with (
                    suppress(OSError, psycopg.Error),
                    socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as same,
                ):
                    same.shutdown(socket.SHUT_RDWR)


class _PostgresConnection(WriteConnection):
    @contextmanager
    def deleting(self, table: Table) -> Iterator[None]:
        self.execute(f"SET LOCAL cardtable.deleting = {table.name}")
        yield

    def _begin(self, table_ids: Collection[str]) -> None:
        # Nodes that take their locks in one order cannot deadlock.
        keys = sorted({zlib.crc32(table_id.encode()) >> 1 for table_id in table_ids})
        self.execute(_BEGIN.format(",".join(map(str, keys))))

    def _commit(self, fed: Sequence[feed.Run]) -> None:
        # One message, so that a node which freezes cannot do so while it holds the feed's lock.
        self.execute(_FEED_AND_COMMIT.format(pack(fed), feed.now()).as_string() if fed else "COMMIT")


class PostgresStore(Store):
    shared = True

    def __init__(
        self,
        name: str,
        reading: Engine,
        writing: WriteConnection,
        resources: ExitStack,
        connections: dict[str, _OpenConnections],
    ) -> None:
        super().__init__(name, reading, writing, resources)
        self._connections = connections
        self._node = secrets.token_hex(8)

    def append_long(self, append: Append) -> bool:
        """One transaction, on a connection of its own."""
        with (
            storage_errors(),
            suppress(*appending.LOST),
            contextlib.closing(self.writing.another()) as writing,
        ):
            with writing.transaction([append.rows[0].table_id], feed.runs_of([append])) as connection:
                for piece in appending.pieces(append):
                    appending.write(connection, [piece])
            return True
        return False

    def interrupt(self, which: Literal["reads", "writes"]) -> None:
        self._connections[which].hang_up()

    def announce(self, table_ids: Collection[str]) -> None:
        # Not in the move's own transaction: NOTIFY takes a lock that all commits share.
        ids = list(table_ids)
        for start in range(0, len(ids), _IDS_A_NOTICE):
            self.query(
                select(func.pg_notify(_CHANNEL, " ".join([self._node, *ids[start : start + _IDS_A_NOTICE]])))
            )

    def listen(self, on_change: Callable[[list[str]], None]) -> None:
        closing = threading.Event()
        thread = threading.Thread(
            target=self._listen, args=(on_change, closing), name="listener", daemon=True
        )
        thread.start()
        self._resources.callback(thread.join, timeout=1)
        self._resources.callback(closing.set)

    def _listen(self, on_change: Callable[[list[str]], None], closing: threading.Event) -> None:
        _, options = self.reading.dialect.create_connect_args(self.reading.url)
        while not closing.is_set():
            with suppress(psycopg.Error), psycopg.connect(**options, autocommit=True) as connection:
                # An idle writer does not reconnect after an outage, so this session holds the lock as well.
                connection.execute(f"SELECT pg_advisory_lock_shared({_SERVING})")
                connection.execute(f"LISTEN {_CHANNEL}")
                while not closing.is_set():
                    for notice in connection.notifies(timeout=_LISTEN_SECONDS):
                        node, *table_ids = notice.payload.split(" ")
                        if node != self._node:
                            on_change(table_ids)
            closing.wait(_LISTEN_SECONDS)


def open_postgres(url: URL, mode: Mode) -> Store:
    name = url.set(query={}).render_as_string(hide_password=True)
    url = url.set(drivername="postgresql+psycopg", query={**_CONNECTION_DEFAULTS, **url.query})
    with ExitStack() as resources:
        reader = _engine(url, READ_CONNECTIONS, "SET statement_timeout = '30s'", "SET lock_timeout = '3s'")
        writer = _engine(url, 1, *_writer_settings(mode))
        connections = {"reads": _OpenConnections(reader), "writes": _OpenConnections(writer)}
        writing = _PostgresConnection(writer)
        for close in (writer.dispose, writing.close, reader.dispose):
            resources.callback(close)
        try:
            with writing.transaction() as connection:
                _prepare(connection, name, mode)
        except SQLAlchemyError as error:
            raise CannotOpen(f"{name} cannot be opened: {cause_of(error)}") from None
        return PostgresStore(name, reader, writing, resources.pop_all(), connections)


def _writer_settings(mode: Mode) -> list[str]:
    if mode == "read":
        return ["SET default_transaction_read_only = on"]
    durable = (
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'"
    )
    if mode == "maintain":
        return [durable]
    # A node that freezes in mid-commit must not hold its tables' next versions for ever.
    unstuck = "SET idle_in_transaction_session_timeout = '10s'"
    return [durable, unstuck, "SET lock_timeout = '3s'", f"SELECT pg_advisory_lock_shared({_SERVING})"]


def _prepare(connection: Connection, name: str, mode: Mode) -> None:
    if mode == "maintain" and not connection.scalar(select(func.pg_try_advisory_lock(_SERVING))):
        raise CannotOpen(f"{name} is in use by another cardtable process. Stop every node first.")
    if mode == "serve":
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATING)))
    if schema.needs_upgrade(connection, name, mode):
        schema.upgrade(connection)


def _engine(url: URL, connections: int, *settings: str) -> Engine:
    engine = create_engine(url, pool_size=connections, isolation_level="AUTOCOMMIT", hide_parameters=True)

    @event.listens_for(engine, "connect")
    def apply_settings(connection: psycopg.Connection[Any], _: object) -> None:
        for setting in settings:
            connection.execute(setting.encode())

    return engine
