"""The client for asyncio. `blocking` has the same names and arguments, and describes them."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any, Self

import httpx

from cardtable.catalog import PresetInfo
from cardtable.client import routes
from cardtable.client.drivers import POOL, AsyncDriver
from cardtable.client.following import follow
from cardtable.client.playing import play_to_end
from cardtable.client.server import DEFAULT_URL, Server
from cardtable.client.shapes import AnyMove, AsyncStrategy, Entry, Snapshot
from cardtable.tables.views import TableSummary


class AsyncClient:
    """`Client` for asyncio."""

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float = 30,
        retry_seconds: float = 60,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        self._server = Server(url, api_key, timeout, retry_seconds)
        self._http, self._owns_http = http or httpx.AsyncClient(limits=POOL), http is None

    def __repr__(self) -> str:
        return f"<AsyncClient of {self._server.url}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def create(self, preset: str, *, key: str | None = None, **fields: Any) -> "AsyncTable":
        flow = routes.create(self._server, {"preset": preset, **fields}, key)
        return AsyncTable(self._http, await AsyncDriver(self._http).run(flow))

    async def join(
        self, table_id: str, invite: str, name: str | None = None, *, key: str | None = None
    ) -> "AsyncTable":
        flow = routes.join(routes.find(self._server, table_id, invite), name, key)
        return AsyncTable(self._http, await AsyncDriver(self._http).run(flow))

    def table(self, table_id: str, token: str | None = None) -> "AsyncTable":
        return AsyncTable(self._http, routes.find(self._server, table_id, token))

    def tables(self, status: str | None = None) -> AsyncIterator[TableSummary]:
        return AsyncDriver(self._http).iterate(routes.tables(self._server, status))

    async def presets(self) -> list[PresetInfo]:
        return await AsyncDriver(self._http).run(routes.presets(self._server))

    async def is_alive(self) -> bool:
        return await AsyncDriver(self._http).run(routes.probe(self._server, "/healthz"))

    async def is_ready(self) -> bool:
        return await AsyncDriver(self._http).run(routes.probe(self._server, "/readyz"))

    async def metrics(self) -> str:
        return await AsyncDriver(self._http).run(routes.metrics(self._server))


class AsyncTable(routes.TableHandle):
    """`Table` for asyncio. A strategy may be a coroutine function."""

    def __init__(self, http: httpx.AsyncClient, place: routes.Place) -> None:
        self._http, self._place = http, place

    async def snapshot(self, version: int | None = None) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.snapshot(self._place, version))

    async def wait(self, after: int, seconds: float = 30) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.wait(self._place, after, seconds))

    def stream(self, after: int | None = None) -> AsyncGenerator[Snapshot, None]:
        return AsyncDriver(self._http).iterate(follow(self._place, after))

    def events(self, after: int = -1) -> AsyncIterator[Entry]:
        return AsyncDriver(self._http).iterate(routes.events(self._place, after))

    async def record(self, version: int | None = None) -> dict[str, Any]:
        return await AsyncDriver(self._http).run(routes.record(self._place, version))

    async def move(self, move: AnyMove, *, if_version: int | None = None, key: str | None = None) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.move(self._place, move, if_version, key))

    async def play(self, strategy: AsyncStrategy) -> Snapshot:
        return await AsyncDriver(self._http).run(play_to_end(self._place, strategy))

    async def rewind(self, version: int, *, if_version: int | None = None) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.rewind(self._place, version, if_version))

    async def reset(self, *, if_version: int | None = None) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.reset(self._place, if_version))

    async def start(self) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.start(self._place))

    async def change_seat(self, seat: str, **changes: Any) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.change_seat(self._place, seat, changes))

    async def close(self) -> Snapshot:
        return await AsyncDriver(self._http).run(routes.close(self._place))

    async def rematch(self) -> "AsyncTable":
        return AsyncTable(self._http, await AsyncDriver(self._http).run(routes.rematch(self._place)))
