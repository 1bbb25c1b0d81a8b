"""What each route does."""

import asyncio
import hmac
import re
from contextlib import aclosing
from typing import TypeVar

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import Send

from cardtable.api import shapes
from cardtable.api.headers import read_call, snapshot_reply, write_call
from cardtable.api.messages import Reply, Request, json_reply
from cardtable.api.rate import CreateRate
from cardtable.errors import Refused, invalid
from cardtable.input.fields import read
from cardtable.runtime.calls import Call
from cardtable.runtime.commands import Action
from cardtable.runtime.rate import Charge
from cardtable.runtime.service import Service
from cardtable.settings import Settings
from cardtable.tables import requests

T = TypeVar("T")
_VERSION = re.compile(r"-1|[0-9]{1,15}")
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"private, no-cache, no-transform"),
    (b"vary", b"Authorization"),
    (b"x-accel-buffering", b"no"),
]


class Handlers:
    def __init__(self, service: Service, settings: Settings) -> None:
        self.service = service
        self._commands = service.commands
        self._queries = service.queries
        self._api_key = settings.api_key.get_secret_value().encode() if settings.api_key else None
        self._rate = CreateRate(settings.create_rate)

    async def list_presets(self, request: Request) -> Reply:
        return json_reply(shapes.PresetList(presets=self.service.catalog.listing))

    async def create_table(self, request: Request) -> Reply:
        if self._api_key:
            self._require_api_key(request)
        charge = self._meter(request)
        charge(1)
        answer = await self._commands.create(
            await write_call(request, "create", guards_tokens=True), request.body, charge
        )
        return snapshot_reply(request, answer, 201, located=True)

    async def list_tables(self, request: Request) -> Reply:
        self._require_api_key(request)
        query = request.query(shapes.ListingQuery)
        return json_reply(
            await self._queries.listing([query.status] if query.status else [], query.cursor, query.limit)
        )

    async def get_table(self, request: Request) -> Reply:
        query, call = request.query(shapes.SnapshotQuery), read_call(request)
        if query.after is None:
            return snapshot_reply(request, await self._queries.snapshot(call, query.version))
        if query.version is not None:
            raise invalid("after", "Give 'version' or 'after', not both.")
        with request.departure() as gone:
            poll = asyncio.ensure_future(self._queries.next_snapshot(call, query.after, query.wait))
            gone.add_done_callback(lambda _: poll.cancel())
            return snapshot_reply(request, await poll)

    async def _body(self, call: Call, action: Action, model: type[T], request: Request) -> T:
        try:
            return read(model, request.body)
        except Refused:
            await self._commands.admit(call, action)
            raise

    async def make_move(self, request: Request, move_type: str | None = None) -> Reply:
        call = await write_call(request, move_type or "moves")
        return snapshot_reply(request, await self._commands.move(call, request.body, move_type))

    async def list_events(self, request: Request) -> Reply:
        query = request.query(shapes.EventsQuery)
        return json_reply(await self._queries.entries(read_call(request), query.after, query.limit))

    async def stream_table(self, request: Request) -> Reply:
        query, resumed = request.query(shapes.StreamQuery), request.header(b"last-event-id")
        if resumed and not _VERSION.fullmatch(resumed):
            raise invalid("Last-Event-ID", "It must be a version number.")
        stream = await self._queries.stream(
            read_call(request, query.token), int(resumed) if resumed else query.after
        )

        async def send_events(send: Send) -> None:
            async def write(text: bytes) -> None:
                await send({"type": "http.response.body", "body": text, "more_body": True})

            async def pump() -> None:
                await write(b"retry: 1000\n\n")
                async with aclosing(stream):
                    async for message in stream:
                        if message.event:
                            await write(b"event: revoked\ndata: {}\n\n")
                        elif message.id and message.data:
                            await write(b"id: %b\ndata: %b\n\n" % (message.id.encode(), message.data))
                        else:
                            await write(b": ping\n\n")

            with request.departure() as gone:
                pumping = asyncio.ensure_future(pump())
                gone.add_done_callback(lambda _: pumping.cancel())
                await asyncio.wait([pumping])

        return Reply(200, _STREAM_HEADERS, send_events)

    async def get_record(self, request: Request) -> Reply:
        version = request.query(shapes.VersionQuery).version
        return json_reply(await self._queries.record(read_call(request), version))

    async def rewind_table(self, request: Request) -> Reply:
        call = await write_call(request, "rewind")
        body = await self._body(call, "rewind", requests.RewindRequest, request)
        return snapshot_reply(request, await self._commands.rewind(call, body.version))

    async def reset_table(self, request: Request) -> Reply:
        call = await write_call(request, "reset")
        await self._body(call, "rewind", requests.EmptyRequest, request)
        return snapshot_reply(request, await self._commands.rewind(call, 0))

    async def join_table(self, request: Request) -> Reply:
        call = await write_call(request, "join", guards_tokens=True)
        body = await self._body(call, "join", requests.JoinRequest, request)
        return snapshot_reply(request, await self._commands.join(call, body))

    async def start_table(self, request: Request) -> Reply:
        call = await write_call(request, "start")
        await self._body(call, "start", requests.EmptyRequest, request)
        return snapshot_reply(request, await self._commands.start(call))

    async def change_seat(self, request: Request) -> Reply:
        call = await write_call(request, None)
        body = await self._body(call, "seat", requests.SeatChangeRequest, request)
        return snapshot_reply(request, await self._commands.change_seat(call, request.path["seat"], body))

    async def close_table(self, request: Request) -> Reply:
        call = await write_call(request, "close")
        await self._body(call, "close", requests.EmptyRequest, request)
        return snapshot_reply(request, await self._commands.close(call))

    async def rematch_table(self, request: Request) -> Reply:
        call = await write_call(request, "rematch")
        await self._body(call, "rematch", requests.EmptyRequest, request)
        return snapshot_reply(request, await self._commands.rematch(call, self._meter(request)), located=True)

    async def check_health(self, request: Request) -> Reply:
        return json_reply(shapes.Health())

    async def check_readiness(self, request: Request) -> Reply:
        await self.service.check_ready()
        return json_reply(shapes.Health())

    async def get_metrics(self, request: Request) -> Reply:
        text = generate_latest(self.service.metrics.registry)
        return Reply(200, [(b"content-type", CONTENT_TYPE_LATEST.encode())], text)

    def _has_api_key(self, request: Request) -> bool:
        given = request.headers.get(b"x-api-key", b"").strip()
        return bool(self._api_key and hmac.compare_digest(given, self._api_key))

    def _require_api_key(self, request: Request) -> None:
        if not self._api_key:
            raise Refused("ApiKeyRequired", "Listing tables needs an API key, and this server has none set.")
        if not self._has_api_key(request):
            raise Refused("ApiKeyRequired", "Send this server's API key as the X-API-Key header.")

    def _meter(self, request: Request) -> Charge:
        if self._has_api_key(request):
            return lambda cost: None
        return self._rate.meter((request.scope.get("client") or [""])[0])
