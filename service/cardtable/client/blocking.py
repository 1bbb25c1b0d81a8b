"""The client whose calls block. `asynchronous` has the same names and arguments."""

from collections.abc import Generator, Iterator
from typing import Any, Self

import httpx

from cardtable.catalog import PresetInfo
from cardtable.client import routes
from cardtable.client.drivers import POOL, Driver
from cardtable.client.following import follow
from cardtable.client.playing import play_to_end
from cardtable.client.server import DEFAULT_URL, Server
from cardtable.client.shapes import AnyMove, Entry, Snapshot, Strategy
from cardtable.tables.views import TableSummary


class Client:
    """A cardtable server. A call that fails for a passing reason is repeated for up to `retry_seconds`.

    Give your own `http` for a proxy, certificates or more headers. It is then yours to close.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 30,
        retry_seconds: float = 60,
        http: httpx.Client | None = None,
    ) -> None:
        self._server = Server(url, api_key, timeout, retry_seconds)
        self._http, self._owns_http = http or httpx.Client(limits=POOL), http is None

    def __repr__(self) -> str:
        return f"<Client of {self._server.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections. Tables go on."""
        if self._owns_http:
            self._http.close()

    def create(self, preset: str, *, key: str | None = None, **fields: Any) -> "Table":
        """A new table, from a create request's fields or a record's. You hold its first person's seat."""
        flow = routes.create(self._server, {"preset": preset, **fields}, key)
        return Table(self._http, Driver(self._http).run(flow))

    def join(self, table_id: str, invite: str, name: str | None = None, *, key: str | None = None) -> "Table":
        """Takes the first vacant seat."""
        flow = routes.join(routes.find(self._server, table_id, invite), name, key)
        return Table(self._http, Driver(self._http).run(flow))

    def table(self, table_id: str, token: str | None = None) -> "Table":
        """A table that exists, as that token's holder or as a spectator. It sends no request."""
        return Table(self._http, routes.find(self._server, table_id, token))

    def tables(self, status: str | None = None) -> Iterator[TableSummary]:
        """Every table, newest first. It needs the API key."""
        return Driver(self._http).iterate(routes.tables(self._server, status))

    def presets(self) -> list[PresetInfo]:
        return Driver(self._http).run(routes.presets(self._server))

    def is_alive(self) -> bool:
        return Driver(self._http).run(routes.probe(self._server, "/healthz"))

    def is_ready(self) -> bool:
        """Whether the server can use its database."""
        return Driver(self._http).run(routes.probe(self._server, "/readyz"))

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return Driver(self._http).run(routes.metrics(self._server))


class Table(routes.TableHandle):
    """One table on a server, from `Client.create`, `join` or `table`."""

    def __init__(self, http: httpx.Client, place: routes.Place) -> None:
        self._http, self._place = http, place

    def snapshot(self, version: int | None = None) -> Snapshot:
        """The table now, or as it was."""
        return Driver(self._http).run(routes.snapshot(self._place, version))

    def wait(self, after: int, seconds: float = 30) -> Snapshot:
        """Version `after` + 1 as soon as it exists, or the current one when `seconds` have passed."""
        return Driver(self._http).run(routes.wait(self._place, after, seconds))

    def stream(self, after: int | None = None) -> Generator[Snapshot, None, None]:
        """Every version once and in order, from the current one or after `after`, to the table's end."""
        return Driver(self._http).iterate(follow(self._place, after))

    def events(self, after: int = -1) -> Iterator[Entry]:
        """The log so far, one entry a version."""
        return Driver(self._http).iterate(routes.events(self._place, after))

    def record(self, version: int | None = None) -> dict[str, Any]:
        """`Client.create(**record)` makes the same game again."""
        return Driver(self._http).run(routes.record(self._place, version))

    def move(self, move: AnyMove, *, if_version: int | None = None, key: str | None = None) -> Snapshot:
        """Makes one of `legal_moves`, or a move written as a dict."""
        return Driver(self._http).run(routes.move(self._place, move, if_version, key))

    def play(self, strategy: Strategy) -> Snapshot:
        """Asks `strategy` for a move whenever your seat is active, and gives the last snapshot."""
        return Driver(self._http).run(play_to_end(self._place, strategy))

    def rewind(self, version: int, *, if_version: int | None = None) -> Snapshot:
        return Driver(self._http).run(routes.rewind(self._place, version, if_version))

    def reset(self, *, if_version: int | None = None) -> Snapshot:
        return Driver(self._http).run(routes.reset(self._place, if_version))

    def start(self) -> Snapshot:
        """Drops the vacant seats and deals."""
        return Driver(self._http).run(routes.start(self._place))

    def change_seat(self, seat: str, **changes: Any) -> Snapshot:
        """Takes `name`, `bot` or `vacant`. It is not sent again once it may have arrived."""
        return Driver(self._http).run(routes.change_seat(self._place, seat, changes))

    def close(self) -> Snapshot:
        """Ends the game for everyone, with no winner."""
        return Driver(self._http).run(routes.close(self._place))

    def rematch(self) -> "Table":
        """The next table, with the same seats and tokens."""
        return Table(self._http, Driver(self._http).run(routes.rematch(self._place)))
