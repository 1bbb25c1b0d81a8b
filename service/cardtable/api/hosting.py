"""What lets a host's dependencies work on these routes as they do on its own."""

from collections.abc import Sequence

from fastapi import Depends, Request, Response, params
from starlette.datastructures import Headers

from cardtable.api.bodies import LenientRequest


async def _as_on_any_route(request: Request, response: Response) -> None:
    """The body has been read by now, so the headers can be as they were sent."""
    if isinstance(request, LenientRequest):
        request.headers = Headers(scope=request.scope)
        request.added_by_host = response


def hosted(dependencies: Sequence[params.Depends]) -> list[params.Depends]:
    return [Depends(_as_on_any_route), *dependencies] if dependencies else []
