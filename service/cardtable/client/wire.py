"""Every wait in the client. `BlockingWire` blocks in place of suspending, so its callers need no loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from inspect import isawaitable
from typing import Any

import httpx

from cardtable.client.proxies import proxy_for, transport

EVENT_STREAM = "text/event-stream"

NO_ANSWER: tuple[type[Exception], ...] = (httpx.RequestError,)
with suppress(ImportError):
    from socksio import SOCKSError  # httpx lets it through when a SOCKS proxy hangs up.

    NO_ANSWER += (SOCKSError,)


def is_stream(response: httpx.Response) -> bool:
    """Such an answer is left open for `listen`. Any other is read whole."""
    is_wanted = response.is_success and response.request.headers.get("accept") == EVENT_STREAM
    return is_wanted and response.headers.get("content-type", "").startswith(EVENT_STREAM)


class AsyncWire:
    def __init__(self, url: httpx.URL, http: httpx.AsyncClient | None) -> None:
        self.proxy, self._owns_http = None if http else proxy_for(url), http is None
        self.http = http or httpx.AsyncClient(transport=transport(httpx.AsyncHTTPTransport, self.proxy))

    async def send(self, request: httpx.Request) -> httpx.Response:
        response = await self.http.send(request, stream=True)
        if not is_stream(response):
            try:
                await response.aread()
            finally:
                await response.aclose()
        return response

    def listen(self, response: httpx.Response) -> Callable[[], Awaitable[bytes]]:
        """Each call gives the next bytes, or none at the end."""
        chunks = response.aiter_bytes()
        return lambda: anext(chunks, b"")

    async def hang_up(self, response: httpx.Response) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def settle(self, result: Any) -> Any:
        """What a user's function gave, which may be a coroutine function."""
        return await result if isawaitable(result) else result

    async def close(self) -> None:
        if self._owns_http:
            await self.http.aclose()


class BlockingWire:
    def __init__(self, url: httpx.URL, http: httpx.Client | None) -> None:
        self.proxy, self._owns_http = None if http else proxy_for(url), http is None
        self.http = http or httpx.Client(transport=transport(httpx.HTTPTransport, self.proxy))

    async def send(self, request: httpx.Request) -> httpx.Response:
        response = self.http.send(request, stream=True)
        if not is_stream(response):
            try:
                response.read()
            finally:
                response.close()
        return response

    def listen(self, response: httpx.Response) -> Callable[[], Awaitable[bytes]]:
        chunks = response.iter_bytes()
        return lambda: self.settle(next(chunks, b""))

    async def hang_up(self, response: httpx.Response) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def settle(self, result: Any) -> Any:
        return result

    async def close(self) -> None:
        if self._owns_http:
            self.http.close()


Wire = AsyncWire | BlockingWire
