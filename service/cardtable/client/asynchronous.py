"""Every method of the client, written once. `blocking` runs these same ones without an event loop."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from functools import partial
from typing import Any, Self

import httpx

from cardtable.catalog import PresetInfo
from cardtable.client.errors import CardtableError, invalid_request
from cardtable.client.playing import play_to_end
from cardtable.client.reading import read_as, read_entry, read_preset, read_snapshot
from cardtable.client.retries import Patience, exchange
from cardtable.client.server import DEFAULT_URL, MISSHAPEN, Server, given, header_text, path_part
from cardtable.client.shapes import AnyMove, AsyncStrategy, Entry, FeedMessage, Snapshot, Tokens
from cardtable.client.streams import Feed, Versions
from cardtable.client.wire import AsyncWire
from cardtable.client.writing import require_move
from cardtable.tables.views import TableSummary

_LONGEST_WAIT = 60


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
        self._server = Server(url, api_key, timeout, retry_seconds, partial(AsyncWire, http=http))

    def __repr__(self) -> str:
        return f"<AsyncClient of {self._server.url}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the connections. Tables go on."""
        await self._server.wire.close()

    async def create(self, /, preset: str, *, key: str | None = None, **fields: Any) -> "AsyncTable":
        """A new table, from a create request's fields or a record's.

        At a private table you hold the first person's seat. At a managed one you act as the API key.
        """

        def read(answer: Any) -> AsyncTable:
            tokens = answer["tokens"] and read_as(Tokens, answer["tokens"])
            if answer["access"] != "private":
                return AsyncTable(self._server, answer["id"], tokens=tokens)
            seat, token = next(iter(tokens.seats.items()), (None, None))
            return AsyncTable(self._server, answer["id"], token, seat, tokens, tokens.host)

        request = self._server.request("POST", "/v1/tables", body={"preset": preset, **fields}, key=key)
        return await self._server.fetch(request, read)

    async def join(
        self,
        table_id: str,
        invite: str | None = None,
        name: str | None = None,
        *,
        key: str | None = None,
        seat: str | None = None,
        ref: str | int | None = None,
    ) -> "AsyncTable":
        """Takes `seat`, the first vacant one, or under `late_join` a new one.

        At a managed table the API key needs no `invite`.
        """
        invited = self.table(table_id, invite)
        body = {"name": name} | given({"seat": seat, "ref": ref})
        return await self._server.fetch(
            invited._request("POST", "/join", body=body, key=key),
            lambda answer: AsyncTable(self._server, invited.id, answer["token"], answer["you"]),
        )

    def table(self, table_id: str, token: str | None = None) -> "AsyncTable":
        """A table that exists, as that token's holder, the API key or a spectator. It sends no request."""
        path_part("table id", table_id)
        return AsyncTable(self._server, table_id.strip(), header_text("token", token) or None)

    def tables(
        self,
        status: str | Iterable[str] | None = None,
        *,
        ref: str | int | None = None,
        player: str | int | None = None,
    ) -> AsyncGenerator[TableSummary, None]:
        """The tables of any such `status`, newest first. `player` is a seat's `ref`. It needs the API key."""
        statuses = list(status) if isinstance(status, Iterable) and not isinstance(status, str) else status
        query = {"status": statuses, "ref": ref, "player": player}
        return self._server.pages(
            "/v1/tables", query, None, "tables", "cursor", partial(read_as, TableSummary)
        )

    async def feed(self, after: str | int | None = None) -> AsyncGenerator[FeedMessage, None]:
        """Every version of every managed table, without end. It needs the API key.

        It starts after a message's `cursor`, with 0 at the beginning, or else when it is first read.
        """
        async with aclosing(Feed(self._server, "/v1/feed", after)) as feed:
            while True:
                yield await feed.next()

    async def presets(self) -> list[PresetInfo]:
        request = self._server.request("GET", "/v1/presets")
        return await self._server.fetch(request, lambda answer: list(map(read_preset, answer["presets"])))

    async def is_alive(self) -> bool:
        return await self._probe("/healthz")

    async def is_ready(self) -> bool:
        """Whether the server can use its database."""
        return await self._probe("/readyz")

    async def metrics(self) -> str:
        """In Prometheus's text format."""
        return (await self._server.send(self._server.request("GET", "/metrics", accept="text/plain"))).text

    async def _probe(self, path: str) -> bool:
        """One try: a probe that waited for a better answer would not tell the present."""
        try:
            response = await exchange(self._server.wire, self._server.request("GET", path), Patience(0))
            return bool(response.json()["status"] == "ok")
        except (CardtableError, *MISSHAPEN):
            return False


class AsyncTable:
    """`Table` for asyncio. A strategy, and its `observe`, may be a coroutine function."""

    def __init__(
        self,
        server: Server,
        table_id: str,
        token: str | None = None,
        seat: str | None = None,
        tokens: Tokens | None = None,
        host: str | None = None,
    ) -> None:
        self._server, self._id = server, table_id
        self._token, self._seat, self._tokens = token, seat, tokens
        self._host = host or token  # What the host's requests are sent with.
        self._path = f"/v1/tables/{path_part('table id', table_id)}"

    def __repr__(self) -> str:
        return f"<AsyncTable {self.id}>"

    @property
    def id(self) -> str:
        return self._id

    @property
    def token(self) -> str | None:
        """The token that reads and moves are sent with. Keep it to return to the seat."""
        return self._token

    @property
    def tokens(self) -> Tokens | None:
        """`host`, `invite` and `seats`, for the one who created a private or managed table."""
        return self._tokens

    @property
    def seat(self) -> str | None:
        """The token's seat, or None. A table from `AsyncClient.table` learns it from its first snapshot."""
        return self._seat

    async def snapshot(self, version: int | None = None, *, seat: str | None = None) -> Snapshot:
        """The table now, or as it was. With `seat`, as that seat sees it."""
        return await self._ask("GET", query={"version": version, "seat": seat})

    async def wait(self, after: int, seconds: float = 30, *, seat: str | None = None) -> Snapshot:
        """Version `after` + 1 as soon as it exists, or the current one when `seconds` have passed."""
        if not 0 <= seconds <= _LONGEST_WAIT:
            raise invalid_request(f"seconds: It must be 0 to {_LONGEST_WAIT}.")
        return await self._ask("GET", query={"after": after, "wait": seconds, "seat": seat}, silence=seconds)

    async def stream(
        self, after: int | None = None, *, seat: str | None = None
    ) -> AsyncGenerator[Snapshot, None]:
        """Every version once and in order, from the current one or after `after`, to the table's end.

        An end that a rewind has undone already does not stop it.
        """
        head = await self.snapshot(seat=seat)
        if after is None:
            yield head
            after = head.version
        has_ended = head.status == "finished" and after == head.version
        async with aclosing(self._versions(after, seat)) as versions:
            while not has_ended:
                yield (snapshot := await versions.next())
                has_ended = snapshot.status == "finished" and snapshot.version >= head.version

    async def events(self, after: int = -1, *, seat: str | None = None) -> AsyncGenerator[Entry, None]:
        """The log so far, one entry a version."""
        read, query = partial(read_entry, (await self.snapshot()).game), {"after": after, "seat": seat}
        path = f"{self._path}/events"
        async for entry in self._server.pages(path, query, self._token, "entries", "after", read):
            yield entry

    async def record(self, version: int | None = None) -> dict[str, Any]:
        """`create(**record)` makes the same game again."""
        request = self._request("GET", "/record", query={"version": version})
        return await self._server.fetch(request, lambda answer: {**answer, "moves": answer["moves"]})

    async def move(self, move: AnyMove, *, if_version: int | None = None, key: str | None = None) -> Snapshot:
        """Makes one of `legal_moves`, or a move written as a dict."""
        require_move(move)
        return await self._ask("POST", "/moves", body=move, if_version=if_version, key=key)

    async def play(self, strategy: AsyncStrategy) -> Snapshot:
        """Asks `strategy` for a move whenever your seat is active, and gives the last snapshot.

        That is the game's last, unless your seat leaves. A strategy's `observe` gets every version up to it.
        """
        return await play_to_end(self, strategy, self._server, self._versions(-1))

    async def rewind(self, version: int, *, if_version: int | None = None) -> Snapshot:
        return await self._ask("POST", "/rewind", body={"version": version}, if_version=if_version)

    async def reset(self, *, if_version: int | None = None) -> Snapshot:
        return await self._ask("POST", "/reset", if_version=if_version)

    async def start(self) -> Snapshot:
        """Drops the vacant seats and deals."""
        return await self._ask("POST", "/start", as_host=True)

    async def change_seat(self, /, seat: str, **changes: Any) -> Snapshot:
        """Takes `name`, `bot` or `vacant`. It is not sent again once it may have arrived."""
        return await self._ask("PATCH", f"/seats/{path_part('seat', seat)}", body=changes, as_host=True)

    async def leave(self, seat: str | None = None) -> Snapshot:
        """Takes your seat, or `seat`, out of the game for good. In a lobby it frees the seat."""
        if seat is None and not (seat := await self._find_seat()):
            raise invalid_request("seat: Say which seat leaves, as this Table holds no seat's token.")
        return await self._ask("DELETE", f"/seats/{path_part('seat', seat)}", as_host=seat != self._seat)

    async def close(self) -> Snapshot:
        """Ends the game for everyone, with no winner."""
        return await self._ask("POST", "/close", as_host=True)

    async def delete(self) -> None:
        """Removes the table for good. It needs the API key."""
        await self._server.send(self._request("DELETE"))

    async def rematch(self) -> "AsyncTable":
        """The next table, with the same tokens and the seats that have not left."""
        answer = await self._ask("POST", "/rematch", as_host=True)
        table = AsyncTable(self._server, answer.id, self._token, answer.you, self._tokens, self._host)
        if tokens := self._tokens:  # They are listed by letter, and the letters may have changed.
            old, new = (
                await self._ask("GET", as_host=True),
                await table._ask("GET", query={"version": 0}, as_host=True),
            )
            staying = (seat.id for seat in old.seats if seat.out != "left")
            letters = dict(zip(staying, (seat.id for seat in new.seats), strict=False))
            seats = {letters[seat]: token for seat, token in tokens.seats.items() if seat in letters}
            table._tokens = Tokens(host=tokens.host, invite=tokens.invite, seats=seats)
            table._seat = letters.get(self._seat or "")
            table._token = table._seat and self._token
        return table

    async def _find_seat(self) -> str | None:
        if self._token and not self._seat:
            await self.snapshot()
        return self._seat

    def _versions(self, after: int, seat: str | None = None) -> Versions:
        return Versions(self._server, f"{self._path}/stream", after, self._token, seat)

    def _request(self, method: str, path: str = "", *, as_host: bool = False, **parts: Any) -> httpx.Request:
        token = self._host if as_host else self._token
        return self._server.request(method, self._path + path, token=token, **parts)

    async def _ask(self, method: str, path: str = "", **parts: Any) -> Snapshot:
        snapshot = await self._server.fetch(self._request(method, path, **parts), read_snapshot)
        if self._token and snapshot.id == self._id and snapshot.access != "open":
            self._seat = self._seat or snapshot.you
        return snapshot
