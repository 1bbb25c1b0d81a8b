"""Requests and replies, kept close to ASGI: the framework's own cost more than deciding a move does."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from starlette.types import Receive, Scope, Send

from cardtable.input.fields import read
from cardtable.tables.snapshot import to_json

Q = TypeVar("Q")

Headers = list[tuple[bytes, bytes]]
JSON_TYPE = (b"content-type", b"application/json")
PRIVATE = [(b"cache-control", b"private, no-cache"), (b"vary", b"Authorization")]


class Request:
    __slots__ = ("body", "headers", "path", "receive", "scope")

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.scope = scope
        self.receive = receive
        self.path: Mapping[str, str] = scope["path_params"]
        self.headers: Mapping[bytes, bytes] = dict(scope["headers"])
        self.body: Any = None

    def header(self, name: bytes) -> str | None:
        value = self.headers.get(name)
        return None if value is None else value.decode("latin-1").strip()

    def query(self, model: type[Q]) -> Q:
        """Unknown parameters are ignored, as caches and proxies add their own."""
        if not self.scope["query_string"]:
            return model()
        known = vars(model)["__dataclass_fields__"]
        given = parse_qsl(self.scope["query_string"].decode("latin-1"))
        return read(model, {name: value for name, value in given if name in known})

    @contextmanager
    def departure(self) -> Iterator[asyncio.Future[None]]:
        """Resolves when the client has gone."""

        async def wait() -> None:
            while (await self.receive())["type"] != "http.disconnect":
                pass

        gone = asyncio.create_task(wait())
        try:
            yield gone
        finally:
            gone.cancel()


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes | Callable[[Send], Awaitable[None]] = b""  # A function sends the body in parts.

    async def send(self, send: Send) -> None:
        status, headers, body = self
        if isinstance(body, bytes) and status not in (204, 304):
            headers = [*headers, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        if not isinstance(body, bytes):
            await body(send)
            body = b""
        await send({"type": "http.response.body", "body": body})


def json_reply(value: object) -> Reply:
    return Reply(200, [JSON_TYPE, *PRIVATE], to_json(value))
