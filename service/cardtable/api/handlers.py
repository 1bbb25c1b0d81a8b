"""What each route does."""

import hmac
import re
from contextlib import suppress
from typing import cast

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import Send

from cardtable.api import shapes
from cardtable.api.headers import read_call, snapshot_reply, write_call
from cardtable.api.messages import Reply, Request, json_reply
from cardtable.api.rate import CreateRate
from cardtable.errors import Refused, invalid
from cardtable.games.model import Status
from cardtable.runtime.commands import Charge
from cardtable.runtime.service import Service
from cardtable.settings import Settings
from cardtable.tables.snapshot import TableSummary, moment

_CURSOR = re.compile(r"([0-9]{1,15})-([0-9a-f]{32})")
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
        answer = await self._commands.create(await write_call(request, "create", guards_tokens=True), charge)
        return snapshot_reply(request, answer, 201, located=True)

    async def list_tables(self, request: Request) -> Reply:
        self._require_api_key(request)
        query = request.query(shapes.ListingQuery)
        cursor = _CURSOR.fullmatch(query.cursor or "")
        if query.cursor and not cursor:
            raise invalid("cursor", "It must be the 'next' of the page before.")
        before = (int(cursor[1]), cursor[2]) if cursor else None
        rows = await self._queries.listing(query.status, before, query.limit + 1)
        page = rows[: query.limit]
        tables = [
            TableSummary(
                id=row.table_id,
                game=row.game,
                preset=row.preset,
                status=cast(Status, row.status),
                version=row.version,
                created_at=moment(row.created_at),
            )
            for row in page
        ]
        following = f"{page[-1].created_at}-{page[-1].table_id}" if len(rows) > len(page) else None
        return json_reply(shapes.TableList(tables=tables, next=following))

    async def get_table(self, request: Request) -> Reply:
        query, call = request.query(shapes.SnapshotQuery), read_call(request)
        if query.after is None:
            return snapshot_reply(request, await self._queries.snapshot(call, query.version))
        if query.version is not None:
            raise invalid("after", "Give 'version' or 'after', not both.")
        with request.departure() as gone:
            return snapshot_reply(
                request, await self._queries.next_snapshot(call, query.after, query.wait, gone)
            )

    async def make_move(self, request: Request, move_type: str | None = None) -> Reply:
        call = await write_call(request, move_type or "moves")
        return snapshot_reply(request, await self._commands.move(call, move_type))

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

            with (
                request.departure() as gone,
                suppress(Refused),
            ):  # The reader reconnects, and is then told why.
                await write(b"retry: 1000\n\n")
                await stream.run(
                    lambda version, snapshot: write(b"id: %d\ndata: %b\n\n" % (version, snapshot)),
                    lambda: write(b": ping\n\n"),
                    gone,
                )

        return Reply(200, _STREAM_HEADERS, send_events)

    async def get_record(self, request: Request) -> Reply:
        version = request.query(shapes.VersionQuery).version
        return json_reply(await self._queries.record(read_call(request), version))

    async def rewind_table(self, request: Request) -> Reply:
        return snapshot_reply(request, await self._commands.rewind(await write_call(request, "rewind")))

    async def reset_table(self, request: Request) -> Reply:
        return snapshot_reply(
            request, await self._commands.rewind(await write_call(request, "reset"), to_start=True)
        )

    async def join_table(self, request: Request) -> Reply:
        return snapshot_reply(
            request, await self._commands.join(await write_call(request, "join", guards_tokens=True))
        )

    async def start_table(self, request: Request) -> Reply:
        return snapshot_reply(request, await self._commands.start(await write_call(request, "start")))

    async def change_seat(self, request: Request) -> Reply:
        call = await write_call(request, None)
        return snapshot_reply(request, await self._commands.change_seat(call, request.path["seat"]))

    async def close_table(self, request: Request) -> Reply:
        return snapshot_reply(request, await self._commands.close(await write_call(request, "close")))

    async def rematch_table(self, request: Request) -> Reply:
        answer = await self._commands.rematch(await write_call(request, "rematch"), self._meter(request))
        return snapshot_reply(request, answer, located=True)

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
