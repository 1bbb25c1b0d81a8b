"""What every request passes through: the path prefix, CORS, problem documents, metrics and the access log."""

import logging
import time
import traceback

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardtable.api.messages import Headers, Reply
from cardtable.api.problems import problem
from cardtable.errors import Refused
from cardtable.runtime.metrics import Metrics
from cardtable.settings import Settings

logger = logging.getLogger("cardtable")

_METHODS = ("GET", "HEAD", "POST", "PATCH", "OPTIONS")
_ON_EVERY_ANSWER = [
    (b"access-control-expose-headers", b"ETag, Location, Retry-After, Idempotent-Replayed"),
    (b"x-content-type-options", b"nosniff"),
]
_ALLOWED_HEADERS = (
    b"Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Last-Event-ID, X-API-Key"
)


class Edge:
    """Plain ASGI, as `@app.middleware` would halve the throughput."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._prefix = settings.root_path
        self._access_log = settings.access_log
        self._origins = None if "*" in settings.cors_origins else {o.encode() for o in settings.cors_origins}
        self._for_any_origin = [(b"access-control-allow-origin", b"*"), *_ON_EVERY_ANSWER]
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        started = False
        self._settle_path(scope)

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message["headers"], *self._cors(scope)]
                self._account(scope, message["status"], time.perf_counter() - began)
            await send(message)

        try:
            if scope["method"] == "OPTIONS":
                await _preflight(scope).send(send_with_headers)
            else:
                await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            refused = error if isinstance(error, Refused) else _internal_error(error)
            error.__traceback__ = None  # It makes a cycle with this frame, which would keep the body.
            if not started:
                self._metrics.refusals[refused.code] += 1
                await problem(refused, self._prefix).send(send_with_headers)

    def _settle_path(self, scope: Scope) -> None:
        """It works whether or not the proxy strips the prefix, and with a stray slash at the end."""
        path = scope["path"]
        if self._prefix and f"{path}/".startswith(f"{self._prefix}/"):
            path = path.removeprefix(self._prefix)
        scope["root_path"] = self._prefix
        scope["path"] = self._prefix + (path.rstrip("/") or "/")
        scope["path_as_sent"] = path

    def _cors(self, scope: Scope) -> Headers:
        if self._origins is None:
            return self._for_any_origin
        origin = dict(scope["headers"]).get(b"origin", b"")
        allowed = [(b"access-control-allow-origin", origin)] if origin.lower() in self._origins else []
        return [*allowed, (b"vary", b"Origin"), *_ON_EVERY_ANSWER]

    def _account(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = scope.get("route_template", "other")
        self._metrics.requests[method, route, status] += 1
        self._metrics.latency[method, route].observe(seconds)
        if self._access_log:
            # Built from the route, not the URL, where a token may stand.
            table_id = scope.get("path_params", {}).get("id", "")
            path = route.replace("{id}", table_id) if len(table_id) == 32 and table_id.isalnum() else route
            client = (scope.get("client") or ["-"])[0]
            logger.info("%a %s %s %d %.1f ms", client, method, path, status, seconds * 1000)


def _preflight(scope: Scope) -> Reply:
    asked = dict(scope["headers"]).get(b"access-control-request-headers")
    methods = ", ".join(_METHODS).encode()
    headers = [(b"access-control-allow-methods", methods), (b"access-control-max-age", b"7200")]
    return Reply(204, [*headers, (b"access-control-allow-headers", asked or _ALLOWED_HEADERS)])


def _internal_error(error: Exception) -> Refused:
    # Where it happened, but not its text, which may quote a token or a hidden card.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames)
    return Refused("InternalError", "Something went wrong in the service. Its log says where.")
