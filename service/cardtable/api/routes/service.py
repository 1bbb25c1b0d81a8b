"""For whoever runs the service."""

from fastapi import Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cardtable.api.dependencies import Running
from cardtable.api.problems import STORAGE, problems
from cardtable.api.responses import json_response
from cardtable.api.routing import Router
from cardtable.api.shapes import Health, Healthy

router = Router(tags=["Service"])


@router.get("/healthz", response_model=Healthy)
async def check_health() -> Response:
    """Is it alive?"""
    return json_response(Health(), is_private=False)


@router.get("/readyz", response_model=Healthy, responses=problems(*STORAGE))
async def check_readiness(service: Running) -> Response:
    """Can it read and write its database?"""
    await service.check_ready()
    return json_response(Health(), is_private=False)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(service: Running) -> Response:
    """Prometheus metrics."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
