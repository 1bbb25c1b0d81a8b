"""Reading request bodies, whatever their content type, in bounded memory."""

import asyncio
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.types import Message

from cardtable.api.messages import Request
from cardtable.errors import Refused
from cardtable.input.json_text import MOST_BYTES, MOST_VALUES, most_values_in, parse_json
from cardtable.runtime.limits import Gate, overloaded

SMALL_BYTES = 16 * 1024
# Parsed JSON takes some ten times its size, and is held until its request is answered.
_MOST_BYTES_HELD = 4 * MOST_BYTES
_TOO_LARGE = f"A request body may have at most {MOST_BYTES // 1024 // 1024} MiB."


def check_declared_size(request: Request) -> None:
    declared = request.headers.get(b"content-length", b"").lstrip(b"0")
    if declared.isdigit() and (len(declared) > 12 or int(declared) > MOST_BYTES):
        raise Refused("BodyTooLarge", _TOO_LARGE)


def is_small_and_whole(message: Message) -> bool:
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    return not message.get("more_body") and len(message.get("body", b"")) <= SMALL_BYTES


class LargeBodies:
    """Bodies that come in several parts, or are too long to parse on the event loop."""

    def __init__(self) -> None:
        self._held = 0
        self._parsing = Gate(1, 256, "large requests")

    @asynccontextmanager
    async def read(self, request: Request, first: Message) -> AsyncIterator[Any]:
        data = bytearray()
        charged = 0

        def charge(size: int) -> None:
            nonlocal charged
            if size > charged:
                self._held += size - charged
                charged = size
                if self._held > _MOST_BYTES_HELD:
                    raise overloaded("large requests")

        try:
            async for part in _parts(request, first):
                if len(data) + len(part) > MOST_BYTES:
                    raise Refused("BodyTooLarge", _TOO_LARGE)
                data += part
                # Small bodies are free, so that uploads cannot keep a move out.
                if len(data) > SMALL_BYTES:
                    charge(len(data))
            whole = bytes(data)
            data.clear()
            if charged:
                # A short body of many small values swells as much as a long one.
                charge(min(most_values_in(whole), MOST_VALUES) * MOST_BYTES // MOST_VALUES)
            yield await self._parse(whole)
        except Refused as refused:
            # Its frames hold the body in a cycle, and collections are too rare for something so large.
            traceback.clear_frames(refused.__traceback__)
            raise
        finally:
            self._held -= charged

    async def _parse(self, data: bytes) -> Any:
        if len(data) <= SMALL_BYTES:
            return parse_json(data)
        async with self._parsing:
            return await asyncio.to_thread(parse_json, data)


async def _parts(request: Request, message: Message) -> AsyncIterator[bytes]:
    while message["type"] != "http.disconnect":
        yield message.get("body", b"")
        if not message.get("more_body"):
            return
        message = await request.receive()
    raise ClientDisconnect
