"""Each route as a flow."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cardtable.catalog import PresetInfo
from cardtable.client.errors import CardtableError, invalid_request
from cardtable.client.reading import read_as, read_entry, read_preset, read_snapshot
from cardtable.client.retries import Patience, exchange
from cardtable.client.server import Server, header_text, path_part
from cardtable.client.shapes import AnyMove, Snapshot, Tokens
from cardtable.client.steps import Deliver, Flow, Send
from cardtable.client.writing import require_move
from cardtable.tables.views import TableSummary

_PAGE = 1000
LONGEST_WAIT = 60


@dataclass(frozen=True)
class Place:
    """A table, and the tokens that the user holds for it."""

    server: Server = field(repr=False)
    id: str
    token: str | None = field(repr=False)
    tokens: Tokens | None = None

    def request(self, method: str, path: str = "", *, as_host: bool = False, **parts: Any) -> Send:
        token = self.tokens.host if as_host and self.tokens else self.token
        return self.server.request(
            method, f"/v1/tables/{path_part('table id', self.id)}{path}", token=token, **parts
        )

    def ask(self, method: str, path: str = "", **parts: Any) -> Flow[Snapshot]:
        return self.server.fetch(self.request(method, path, **parts), read_snapshot)


class TableHandle:
    """What `Table` and `AsyncTable` have in common."""

    _place: Place

    @property
    def id(self) -> str:
        return self._place.id

    @property
    def token(self) -> str | None:
        """The token that reads and moves are sent with. Keep it to return to the seat."""
        return self._place.token

    @property
    def tokens(self) -> Tokens | None:
        """`host`, `invite` and `seats`, for the one who created a private table."""
        return self._place.tokens

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


def find(server: Server, table_id: str, token: str | None) -> Place:
    path_part("table id", table_id)
    return Place(server, table_id.strip(), header_text("token", token) or None)


def create(server: Server, body: Mapping[str, Any], key: str | None) -> Flow[Place]:
    def read(answer: Any) -> Place:
        if answer["tokens"] is None:
            return Place(server, answer["id"], None)
        tokens = read_as(Tokens, answer["tokens"])
        return Place(server, answer["id"], next(iter(tokens.seats.values()), None), tokens)

    return server.fetch(server.request("POST", "/v1/tables", body=body, key=key), read)


def join(invited: Place, name: str | None, key: str | None) -> Flow[Place]:
    send = invited.request("POST", "/join", body={"name": name}, key=key)
    return invited.server.fetch(send, lambda answer: replace(invited, token=answer["token"]))


def presets(server: Server) -> Flow[list[PresetInfo]]:
    send = server.request("GET", "/v1/presets")
    return server.fetch(send, lambda answer: [read_preset(preset) for preset in answer["presets"]])


def tables(server: Server, status: str | None) -> Flow[None]:
    def read(page: Any) -> tuple[list[TableSummary], str | None]:
        return [read_as(TableSummary, table) for table in page["tables"]], page["next"]

    cursor = None
    while True:
        send = server.request("GET", "/v1/tables", query={"status": status, "cursor": cursor, "limit": _PAGE})
        listed, cursor = yield from server.fetch(send, read)
        for table in listed:
            yield Deliver(table)
        if cursor is None:
            return


def probe(server: Server, path: str) -> Flow[bool]:
    """One try: a probe that waited for a better answer would not tell the present."""
    try:
        response = yield from exchange(server.request("GET", path), Patience(0))
        return bool(response.json()["status"] == "ok")
    except (CardtableError, KeyError, TypeError, ValueError):
        return False


def metrics(server: Server) -> Flow[str]:
    send = server.request("GET", "/metrics", accept="text/plain")
    return (yield from exchange(send, Patience(server.retry_seconds))).text


def snapshot(place: Place, version: int | None = None) -> Flow[Snapshot]:
    return place.ask("GET", query={"version": version})


def wait(place: Place, after: int, seconds: float) -> Flow[Snapshot]:
    if not 0 <= seconds <= LONGEST_WAIT:
        raise invalid_request(f"seconds: It must be 0 to {LONGEST_WAIT}.")
    return place.ask("GET", query={"after": after, "wait": seconds}, silence=seconds)


def events(place: Place, after: int) -> Flow[None]:
    game = (yield from snapshot(place)).game

    def read(page: Any) -> tuple[list[Any], int | None]:
        return [read_entry(game, entry) for entry in page["entries"]], page["next"]

    start: int | None = after
    while start is not None:
        send = place.request("GET", "/events", query={"after": start, "limit": _PAGE})
        entries, start = yield from place.server.fetch(send, read)
        for entry in entries:
            yield Deliver(entry)


def record(place: Place, version: int | None) -> Flow[dict[str, Any]]:
    send = place.request("GET", "/record", query={"version": version})
    return place.server.fetch(send, lambda answer: {**answer, "moves": answer["moves"]})


def move(place: Place, chosen: AnyMove, if_version: int | None, key: str | None = None) -> Flow[Snapshot]:
    require_move(chosen)
    return place.ask("POST", "/moves", body=chosen, if_version=if_version, key=key)


def rewind(place: Place, version: int, if_version: int | None) -> Flow[Snapshot]:
    return place.ask("POST", "/rewind", body={"version": version}, if_version=if_version)


def reset(place: Place, if_version: int | None) -> Flow[Snapshot]:
    return place.ask("POST", "/reset", if_version=if_version)


def start(place: Place) -> Flow[Snapshot]:
    return place.ask("POST", "/start", as_host=True)


def close(place: Place) -> Flow[Snapshot]:
    return place.ask("POST", "/close", as_host=True)


def change_seat(place: Place, seat: str, changes: Mapping[str, Any]) -> Flow[Snapshot]:
    return place.ask("PATCH", f"/seats/{path_part('seat', seat)}", body=changes, as_host=True)


def rematch(place: Place) -> Flow[Place]:
    send = place.request("POST", "/rematch", as_host=True)
    return place.server.fetch(send, lambda answer: replace(place, id=answer["id"]))
