"""Every error is an RFC 9457 problem document with a stable `code`."""

import json
import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from cardtable.api.messages import Reply
from cardtable.errors import Refused
from cardtable.games.registry import GAMES

PROBLEM_TYPE = "application/problem+json"
GAME_STATUS = 409


class Kind(NamedTuple):
    status: int
    meaning: str


GAME_KINDS = {
    "NotPlaying": "The table's status does not allow this.",
    "NotYourTurn": "Another seat must decide.",
    "MoveNotAvailable": "The rules or the moment do not offer this move. See legal_moves.",
    "CardNotInHand": "The seat's hand holds no such card.",
}
KINDS = {
    "MalformedJson": Kind(400, "The body is not JSON, repeats a field, or is nested too deeply."),
    "MalformedRequest": Kind(400, "The request is not valid HTTP."),
    "TokenRequired": Kind(401, "The table is private. Send a token as Authorization: Bearer."),
    "InvalidToken": Kind(401, "The token is not one of this table's, or its seat has been freed."),
    "ApiKeyRequired": Kind(401, "Send the server's API key as X-API-Key."),
    "Forbidden": Kind(403, "The token may not do this, or a private table does not offer it."),
    "TableNotFound": Kind(404, "No table has that id."),
    "VersionNotFound": Kind(404, "The table has not reached that version."),
    "NotFound": Kind(404, "No route has that path."),
    "MethodNotAllowed": Kind(405, "The route does not take that method. See the Allow header."),
    "RequestTimeout": Kind(408, "The request took more than a minute to arrive. Nothing changed."),
    "TableFull": Kind(409, "The table has no vacant seat."),
    "TooFewPlayers": Kind(409, "Too few seats are filled to start."),
    "AlreadyStarted": Kind(409, "The cards have been dealt."),
    "LogFull": Kind(409, "The table has reached its last version, and is closed."),
    "VersionConflict": Kind(412, "If-Match is not the current version, which is given as version."),
    "BodyTooLarge": Kind(413, "The body is over 8 MiB, or holds far more values than any request needs."),
    "InvalidRequest": Kind(
        422, "A field is missing, unknown or unusable. errors names each, with its cause."
    ),
    "IdempotencyKeyReused": Kind(422, "The key was used for a request with another caller, path or body."),
    "RateLimited": Kind(429, "This address has made too many tables. Wait for Retry-After seconds."),
    "HeadersTooLarge": Kind(431, "The URL and headers are over 32 KiB."),
    "InternalError": Kind(500, "A fault in the service, which its log describes."),
    "StorageUnavailable": Kind(503, "The database fails. Repeat the request with the same Idempotency-Key."),
    "Overloaded": Kind(
        503, "A queue is full. Nothing changed: repeat the request after Retry-After seconds."
    ),
    "AlreadySeated": Kind(409, "That ref has a seat at this table already."),
    "TableUnreadable": Kind(503, "The log is intact, but this release cannot rebuild it."),
    "TableDamaged": Kind(503, "This table's stored log is damaged. Other tables are not affected."),
}
_RETRY_SECONDS = {"StorageUnavailable": 1, "Overloaded": 1, "TableDamaged": 3600}


def game_kinds() -> Mapping[str, Kind]:
    meanings = GAME_KINDS | {code: text for game in GAMES.values() for code, text in game.refusals.items()}
    return {code: Kind(GAME_STATUS, meaning) for code, meaning in meanings.items()}


def all_kinds() -> Mapping[str, Kind]:
    return {**KINDS, **game_kinds()}


def title_of(code: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", " ", code).capitalize().replace("json", "JSON").replace("Api", "API")


def problem(refused: Refused, root_path: str) -> Reply:
    code, extra = refused.code, dict(refused.extra)
    status = KINDS[code].status if code in KINDS else GAME_STATUS
    headers = [(b"content-type", PROBLEM_TYPE.encode()), (b"cache-control", b"no-store")]
    if seconds := extra.pop("retry_after", _RETRY_SECONDS.get(code)):
        headers.append((b"retry-after", str(seconds).encode()))
    if methods := extra.pop("allow", None):
        headers.append((b"allow", methods.encode()))
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    document = {
        "type": f"{root_path}/docs/problems#{code}",
        "title": title_of(code),
        "status": status,
        "code": code,
        "detail": refused.detail,
    }
    text = json.dumps(document | extra, ensure_ascii=False, separators=(",", ":"))
    return Reply(status, headers, text.encode(errors="replace"))


def problems_page() -> str:
    """The page that each problem's `type` links to."""
    rows = "\n".join(
        f'<tr id="{code}"><th scope="row"><code>{code}</code><td>{kind.status}<td>{escape(kind.meaning)}'
        for code, kind in sorted(all_kinds().items(), key=lambda item: item[1].status)
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Problems · cardtable</title>
<link rel="icon" href="data:,">
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse }}
th, td {{ padding: .4rem .6rem; text-align: left; vertical-align: top; border-top: 1px solid #ccc }}
:target {{ background: #fff2b3 }}
</style>
<main>
<h1>Problems</h1>
<p>Every error has one of these codes. A refused request changes nothing.
See the <a href="../docs">routes</a>.
<table>
<tr><th scope="col">Code<th scope="col">Status<th scope="col">Meaning
{rows}
</table>
</main>
"""
