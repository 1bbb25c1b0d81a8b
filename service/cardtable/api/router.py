"""Finds a request's handler by its path and method, and reads the body for it."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.types import ASGIApp, Receive, Scope, Send

from cardtable.api.bodies import LargeBodies, check_declared_size, is_small_and_whole
from cardtable.api.messages import Reply, Request
from cardtable.errors import Refused
from cardtable.input.json_text import parse_json

Handler = Callable[[Request], Awaitable[Reply]]

# Where each parameter stands in /v1/tables/{id}/seats/{seat}, which all paths with any follow.
_PARAMETERS = ((3, "id", "{id}"), (5, "seat", "{seat}"))


class Router:
    """One dictionary look-up, where the framework would try a pattern for each route."""

    def __init__(self, routes: Mapping[str, Mapping[str, Handler]], otherwise: ASGIApp) -> None:
        self._routes = routes
        self._otherwise = otherwise
        self._large_bodies = LargeBodies()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].removeprefix(scope["root_path"]) if scope["type"] == "http" else ""
        template, parameters = _template_of(path)
        handlers = self._routes.get(template)
        if handlers is None:
            await self._otherwise(scope, receive, send)
            return
        scope["route_template"], scope["path_params"] = template, parameters
        method = scope["method"]
        handler = handlers.get(method)
        if handler is None:
            raise method_not_allowed(", ".join(handlers))
        request = Request(scope, receive)
        if method in ("GET", "HEAD"):
            reply = await handler(request)
        else:
            check_declared_size(request)
            message = await receive()
            if is_small_and_whole(message):
                request.body = parse_json(message.get("body", b""))
                reply = await handler(request)
            else:
                async with self._large_bodies.read(request, message) as request.body:
                    reply = await handler(request)
        await reply.send(send)


def _template_of(path: str) -> tuple[str, dict[str, str]]:
    if not path.startswith("/v1/tables/"):
        return path, {}
    parts, parameters = path.split("/"), {}
    for index, name, placeholder in _PARAMETERS:
        if index < len(parts):
            parameters[name], parts[index] = parts[index], placeholder
    return "/".join(parts), parameters


def method_not_allowed(allowed: str) -> Refused:
    return Refused("MethodNotAllowed", f"This route takes {allowed}.", {"allow": allowed})
