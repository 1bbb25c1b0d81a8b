import asyncio
import inspect
import ssl
from contextlib import ExitStack, closing

import httpx
import pytest

import cardtable
from tests.client.proxy import Proxy
from tests.client.support import API_KEY
from tests.support.servers import server_thread

# Loading the certificates again for each client would take most of these tests' time.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Blocking:
    """An async client or table, called as the sync one is, so that each test covers both."""

    def __init__(self, inner, run, stack):
        self._inner, self._run, self._stack = inner, run, stack

    def __repr__(self):
        return repr(self._inner)

    def __getattr__(self, name):
        value = getattr(self._inner, name)
        return (lambda *args, **options: self._settle(value(*args, **options))) if callable(value) else value

    def _settle(self, result):
        if inspect.isasyncgen(result):
            return self._stack.enter_context(closing(self._iterate(result)))
        if inspect.iscoroutine(result):
            result = self._run(result)
        return (
            Blocking(result, self._run, self._stack) if isinstance(result, cardtable.AsyncTable) else result
        )

    def _iterate(self, items):
        try:
            while (item := self._run(anext(items, None))) is not None:
                yield item
        finally:
            self._run(items.aclose())


@pytest.fixture(params=["sync", "async"])
def connect(request):
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())
        run = runner.get_loop().run_until_complete

        def connect(url, **options):
            if request.param == "sync":
                http = stack.enter_context(httpx.Client(verify=NO_CERTIFICATES, trust_env=False))
                return cardtable.Client(url, http=http, **options)
            http = httpx.AsyncClient(verify=NO_CERTIFICATES, trust_env=False)
            stack.callback(lambda: run(http.aclose()))
            return Blocking(cardtable.AsyncClient(url, http=http, **options), run, stack)

        yield connect


@pytest.fixture
def url(http):
    return str(http.base_url).rstrip("/")


@pytest.fixture
def client(connect, url):
    return connect(url)


@pytest.fixture
def proxy(http):
    with Proxy(http.base_url.port, "/games/cards") as running:
        yield running


@pytest.fixture(scope="session")
def keyed(tmp_path_factory):
    """As `http`, for a server with an API key."""
    with server_thread(tmp_path_factory.mktemp("keyed") / "cardtable.db", api_key=API_KEY) as http:
        yield http


@pytest.fixture
def manager(connect, keyed):
    return connect(keyed.base_url, api_key=API_KEY)
