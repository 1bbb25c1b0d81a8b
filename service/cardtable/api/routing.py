"""The router and the route classes that the path operations are declared with."""

import inspect
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic.alias_generators import to_camel

from cardtable.api.bodies import SMALL_BYTES, LenientRequest
from cardtable.api.responses import EventStream
from cardtable.input.fields import invalid_input
from cardtable.input.json_text import parse_json

Handler = Callable[[LenientRequest], Coroutine[Any, Any, Response]]

_ACTIONS = {"reset": "rewind", "{seat}": "seat"}  # Any other route's is the end of its path.


class LenientRoute(APIRoute):
    """Reads a request as people send it, and refuses a bad one as a problem that names each field."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = self.get_answerer()

        async def handle(given: Request) -> Response:
            request = LenientRequest(given.scope, given.receive)
            if request.method in ("GET", "HEAD"):
                return await answer(request)
            part, more = await request.begin_reading()
            if not more and len(part) <= SMALL_BYTES:
                request.data, request.parsed = part, parse_json(part)
                return await answer(request)
            async with request.app.state.large_bodies.read(request, part, more):
                return await answer(request)

        return handle

    def get_answerer(self) -> Handler:
        framework = super().get_route_handler()

        async def answer(request: LenientRequest) -> Response:
            try:
                response = await framework(request)
            except RequestValidationError as error:
                faults = error.errors()
            else:
                if request.added_by_host:
                    response.raw_headers += request.added_by_host.raw_headers
                return response
            if all(fault["loc"][0] == "body" for fault in faults):
                # A missing table, a wrong token or a stale If-Match is the first thing to put right.
                end = self.path.rpartition("/")[2]
                await request.app.state.service.commands.admit(request.call, _ACTIONS.get(end, end))
            raise invalid_input(fault | {"loc": _field(fault)} for fault in faults)

        return answer


def _field(fault: Any) -> Any:
    """Without the part of the request that it is in, or which repeat of a query's parameter it is."""
    place, *path = fault["loc"]
    return path if place == "body" else path[:1]


class BusyRoute(LenientRoute):
    """For parameters that are plain text and a body of any JSON, where FastAPI has nothing to validate.

    Its general solver would double the cost of a read, so it runs only if a query or a host needs it.
    """

    def get_answerer(self) -> Handler:
        in_general, directly = super().get_answerer(), _caller_of(self.dependant)

        def answer(request: LenientRequest) -> Coroutine[Any, Any, Response]:
            app, scope = request.app, request.scope
            is_hosted = (
                app.state["has_dependencies"] or app.dependency_overrides or "fastapi.telemetry" in scope
            )
            return in_general(request) if is_hosted or scope["query_string"] else directly(request)

        return answer


def _caller_of(dependant: Dependant) -> Callable[[LenientRequest], Coroutine[Any, Any, Any]]:
    function: Any = dependant.call
    dependencies = [(each.name, _caller_of(each)) for each in dependant.dependencies]
    in_path = [(field.name, field.alias) for field in dependant.path_params]
    in_headers = [(field.name, field.alias.lower().encode()) for field in dependant.header_params]
    body_name = next((field.name for field in dependant.body_params), None)
    request_name = dependant.request_param_name

    async def call(request: LenientRequest) -> Any:
        values: dict[Any, Any] = {request_name: request} if request_name else {}
        for name, dependency in dependencies:
            values[name] = await dependency(request)
        for name, alias in in_path:
            values[name] = request.scope["path_params"][alias]
        for name, header in in_headers:
            values[name] = request.header(header)
        if body_name:
            values[body_name] = request.parsed
        return await function(**values)

    return call


class Router(APIRouter):
    """Names each operation after its function, and answers HEAD wherever a GET is not a stream."""

    def __init__(self, route_class: type[APIRoute] = LenientRoute, **options: Any) -> None:
        super().__init__(route_class=route_class, **options)

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        summary, _, description = (inspect.getdoc(endpoint) or "").partition("\n\n")
        options |= {
            "operation_id": to_camel(endpoint.__name__),
            "summary": summary.removesuffix("."),
            "description": " ".join(description.split()) or " ",  # If empty, it would repeat the summary.
        }
        super().add_api_route(path, endpoint, **options)
        if "GET" in options["methods"] and options["response_class"] is not EventStream:
            options |= {"methods": ["HEAD"], "include_in_schema": False}
            super().add_api_route(path, endpoint, **options)
