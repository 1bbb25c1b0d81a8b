"""Answers, from JSON that the runtime has already serialised."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable
from contextlib import aclosing, suppress
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from cardtable.runtime.calls import Answer, Message
from cardtable.tables.snapshot import to_json

T = TypeVar("T")

_CHECKED = ((b"cache-control", b"private, no-cache"), (b"vary", b"Authorization"))
# Every viewer has the same ETag, so a cache that kept one's answer would be told to show it to the next.
_NEVER_KEPT = ((b"cache-control", b"private, no-store"), (b"vary", b"Authorization"))
_STREAMED = {
    "cache-control": "private, no-store, no-transform",
    "vary": "Authorization",
    "x-accel-buffering": "no",
}
_HEADER_MEANINGS = {
    "ETag": "The version, if it is the current one.",
    "Idempotent-Replayed": "`true` on a repeated request.",
    "Location": "The new table's path.",
    "Retry-After": "Seconds to wait.",
}


def documented_headers(*names: str) -> dict[str, Any]:
    text = {"type": "string"}
    return {"headers": {name: {"description": _HEADER_MEANINGS[name], "schema": text} for name in names}}


def json_response(value: object, *, is_private: bool = True) -> Response:
    response = Response(to_json(value), media_type="application/json")
    response.raw_headers += _NEVER_KEPT if is_private else _CHECKED
    return response


def snapshot_response(answer: Answer, status: int = 200) -> Response:
    body = answer.snapshot
    if answer.extra:
        body = body[:-1] + b"," + to_json(answer.extra)[1:]
    response = Response(None, status) if status == 304 else Response(body, status, None, "application/json")
    response.raw_headers += _NEVER_KEPT if answer.is_private else _CHECKED
    if answer.is_latest:
        response.raw_headers.append((b"etag", b'"%d"' % answer.version))
    if answer.replayed:
        response.raw_headers.append((b"idempotent-replayed", b"true"))
    return response


def new_table_response(request: Request, answer: Answer, status: int = 200) -> Response:
    response = snapshot_response(answer, status)
    response.headers["location"] = f"{request.scope.get('root_path', '')}/v1/tables/{answer.table_id}"
    return response


async def while_connected(receive: Receive, work: Awaitable[T]) -> T:
    """Cancels the work, and raises `ClientDisconnect`, once the client has left."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        patience.reschedule(0)

    try:
        async with asyncio.timeout(None) as patience:
            watching = asyncio.create_task(watch())
            try:
                return await work
            finally:
                watching.cancel()
    except TimeoutError:
        if patience.expired():
            raise ClientDisconnect from None
        raise


class EventStream(StreamingResponse):
    """`fastapi.sse` would send 200 before a refusal, let caches keep a stream, and run three tasks."""

    def __init__(self, messages: AsyncGenerator[Message, None], status_code: int = 200) -> None:
        self._messages = messages
        super().__init__(self._as_text(), status_code, _STREAMED, "text/event-stream")

    async def _as_text(self) -> AsyncIterator[bytes]:
        yield b"retry: 1000\n\n"
        async for message in self._messages:
            text = b"" if message.id is None else f"id: {message.id}\n".encode()
            if message.event:
                text += f"event: {message.event}\n".encode()
            if message.data is not None:
                text += b"data: %b\n" % message.data
            yield (text or b": ping\n") + b"\n"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._messages):
            with suppress(ClientDisconnect, OSError):
                await while_connected(receive, self.stream_response(send))
