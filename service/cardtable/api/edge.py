"""What every request passes through: the path prefix, CORS, metrics and the logs."""

import logging
import re
import time

from fastapi import Request, Response
from fastapi.routing import APIRoute
from opentelemetry import trace
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardtable.api.problems import ROOT_PATH, refuse
from cardtable.api.routing import LenientRoute
from cardtable.errors import Refused
from cardtable.runtime.unreadable import frames_of
from cardtable.settings import Settings

logger = logging.getLogger("cardtable")

_METHODS = ("GET", "HEAD", "POST", "PATCH", "DELETE", "OPTIONS")
_ON_EVERY_ANSWER = [
    (b"access-control-expose-headers", b"ETag, Location, Retry-After, Idempotent-Replayed"),
    (b"x-content-type-options", b"nosniff"),
]
_ALLOWED_HEADERS = (
    b"Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Last-Event-ID, X-API-Key"
)
_TOKEN_IN_QUERY = re.compile(r"(?<=token=)[^&]+")


class Edge:
    """It does CORS too: `CORSMiddleware` answers a preflight with 200 or 400, where this API gives 204."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self._prefix = settings.root_path
        self._access_log = settings.access_log
        self._origins = None if "*" in settings.cors_origins else {o.encode() for o in settings.cors_origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        began = time.perf_counter()
        started = False
        if self._prefix and not scope.get("root_path"):
            self._add_prefix(scope)
        scope[ROOT_PATH] = scope.get("root_path", "")
        if scope["query_string"]:
            _hide_token_from_span()

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message.get("headers", ()), *self._cors(scope), *_ON_EVERY_ANSWER]
                self._account(scope, message["status"], time.perf_counter() - began)
            await send(message)

        try:
            app = _preflight(scope) if scope["method"] == "OPTIONS" else self.app
            await app(scope, receive, send_with_headers)
        except Exception as error:
            if isinstance(route := scope.get("route"), APIRoute) and not isinstance(route, LenientRoute):
                raise  # A route that the host added is for its own handlers.
            # Not left to a handler, after which the server logs its text: that may quote a token or a card.
            logger.error("A request failed with %s:\n%s", type(error).__name__, frames_of(error))
            if not started:
                refused = Refused("InternalError", "Something went wrong in the service. Its log says where.")
                answer = await refuse(Request(scope), refused)
                await answer(scope, receive, send_with_headers)

    def _add_prefix(self, scope: Scope) -> None:
        """It works whether or not the proxy strips the prefix."""
        scope["root_path"] = self._prefix
        if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + scope["path"]

    def _cors(self, scope: Scope) -> list[tuple[bytes, bytes]]:
        if self._origins is None:
            return [(b"access-control-allow-origin", b"*")]
        origin = dict(scope["headers"]).get(b"origin", b"")
        allowed = [(b"access-control-allow-origin", origin)] if origin.lower() in self._origins else []
        return [*allowed, (b"vary", b"Origin")]

    def _account(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = scope["route"].path if isinstance(scope.get("route"), APIRoute) else "other"
        if service := scope["app"].state["service"]:
            service.metrics.count_request(method, route, status, seconds)
        if self._access_log:
            # Built from the route, not the URL, where a token may stand.
            table_id = str(scope.get("path_params", {}).get("id"))
            path = route.replace("{id}", table_id) if len(table_id) == 32 and table_id.isalnum() else route
            client = (scope.get("client") or ["-"])[0]
            logger.info("%a %s %s %d %.1f ms", client, method, path, status, seconds * 1000)


def _preflight(scope: Scope) -> Response:
    asked = dict(scope["headers"]).get(b"access-control-request-headers") or _ALLOWED_HEADERS
    allowed = {
        "allow-methods": ", ".join(_METHODS),
        "max-age": "7200",
        "allow-headers": asked.decode("latin-1"),
    }
    return Response(None, 204, {f"access-control-{name}": value for name, value in allowed.items()})


def _hide_token_from_span() -> None:
    """The host's telemetry has recorded the URL by now, and an EventSource's holds its token."""
    span = trace.get_current_span()
    for name, value in dict(getattr(span, "attributes", None) or {}).items():
        if isinstance(value, str) and "token=" in value:
            span.set_attribute(name, _TOKEN_IN_QUERY.sub("REDACTED", value))
