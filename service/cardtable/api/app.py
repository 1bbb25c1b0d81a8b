"""Wires the parts into an ASGI application."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import NoReturn

from fastapi import FastAPI
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request

from cardtable.api.edge import Edge
from cardtable.api.handlers import Handlers
from cardtable.api.openapi import openapi_document
from cardtable.api.operations import OPERATIONS
from cardtable.api.pages import Assets, page_handlers
from cardtable.api.router import Handler, Router, method_not_allowed
from cardtable.errors import Refused
from cardtable.runtime.service import Service
from cardtable.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    """Opens and migrates the database at once; the application's lifespan runs and stops the rest."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        try:
            await service.start()
            yield
        finally:
            await service.stop()

    app = FastAPIOffline(
        title="cardtable",
        lifespan=lifespan,
        redoc_url=None,  # Its page names an outside host.
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        telemetry={"tracing": False, "metrics": False, "logs": False},  # A stream's URL holds a token.
    )
    app.state.service = service
    app.openapi = cache(openapi_document)  # type: ignore[method-assign]
    app.mount("/assets", Assets())
    # Only the reference and the static files need the framework's middleware, which would slow every move.
    framework = ExceptionMiddleware(AsyncExitStackMiddleware(app.router), {HTTPException: _as_refusal})
    router = Router(_routes(Handlers(service, settings)), otherwise=framework)
    app.middleware_stack = Edge(router, settings, service.metrics)
    return app


def _routes(handlers: Handlers) -> dict[str, dict[str, Handler]]:
    by_path = defaultdict[str, dict[str, Handler]](dict)
    for operation in OPERATIONS:
        can_head = operation.method == "GET" and operation.answer != "text/event-stream"
        names = ("GET", "HEAD") if can_head else (operation.method,)
        for path in (operation.path, *operation.aliases):
            by_path[path] |= dict.fromkeys(names, partial(operation.handler, handlers))
    for path, page in page_handlers().items():
        by_path[path] = {"GET": page, "HEAD": page}
    return dict(by_path)


async def _as_refusal(request: Request, error: Exception) -> NoReturn:
    """What the framework itself refuses goes the same way as everything else."""
    if isinstance(error, HTTPException) and error.status_code == 405:
        raise method_not_allowed((error.headers or {}).get("Allow", "GET, HEAD"))
    raise Refused("NotFound", "There is nothing at this path. /docs lists the routes.")
