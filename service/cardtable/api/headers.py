"""Tokens, preconditions and retry keys on the way in; ETags on the way out."""

import json
from hashlib import sha256
from typing import Any

from cardtable.api.messages import JSON_TYPE, PRIVATE, Reply, Request
from cardtable.errors import invalid
from cardtable.runtime.calls import Answer, Call, RetryKey
from cardtable.runtime.limits import paced
from cardtable.tables.access import digest
from cardtable.tables.snapshot import to_json

LONGEST_KEY = 256
SHORTEST_SECRET_KEY = 16

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def _token_hash(request: Request) -> str | None:
    scheme, _, token = (request.header(b"authorization") or "").partition(" ")
    if scheme.lower() == "bearer":
        return digest(token.strip()) if token else None
    # A lone word is a token without its scheme. Any other scheme is a proxy's business.
    return digest(scheme) if scheme and not token else None


def _versions(header: str) -> frozenset[str]:
    return frozenset(
        tag.strip().removeprefix("W/").removeprefix("w/").strip("\"'") for tag in header.split(",")
    )


def read_call(request: Request, token: str | None = None) -> Call:
    return Call(request.path["id"], _token_hash(request) or (digest(token) if token else None))


async def write_call(request: Request, action: str | None, *, guards_tokens: bool = False) -> Call:
    """`action` names what a retry key is used for, or is None on a route that takes no key."""
    table_id = request.path.get("id", "")
    token_hash = _token_hash(request) if table_id else None
    if_match = request.header(b"if-match")
    versions = None if if_match is None or if_match == "*" else _versions(if_match)
    secret = request.header(b"idempotency-key") if action else None
    if secret is None:
        return Call(table_id, token_hash, versions)
    shortest = SHORTEST_SECRET_KEY if guards_tokens else 1
    if not shortest <= len(secret) <= LONGEST_KEY:
        raise invalid(
            "Idempotency-Key", f"It must have {shortest} to {LONGEST_KEY} characters: use a random UUID."
        )
    body = request.body
    is_flat = isinstance(body, dict) and not any(isinstance(value, dict | list) for value in body.values())
    request_hash = await _fingerprint([action, token_hash, body], may_be_long=not is_flat)
    return Call(table_id, token_hash, versions, RetryKey(digest(secret), request_hash), secret)


async def _fingerprint(value: Any, *, may_be_long: bool) -> str:
    """Spacing and the order of fields do not make a request another one."""
    if not may_be_long:
        return digest(_canonical.encode(value))
    fingerprint = sha256()
    async for part in paced(_canonical.iterencode(value)):
        fingerprint.update(part.encode())
    return fingerprint.hexdigest()


def snapshot_reply(request: Request, answer: Answer, status: int = 200, *, located: bool = False) -> Reply:
    headers = [*PRIVATE]
    if answer.is_latest:
        headers.append((b"etag", b'"%d"' % answer.version))
        known = request.header(b"if-none-match")
        if (
            known
            and request.scope["method"] in ("GET", "HEAD")
            and _versions(known) & {"*", str(answer.version)}
        ):
            return Reply(304, headers)
    if answer.replayed:
        headers.append((b"idempotent-replayed", b"true"))
    if located:
        headers.append((b"location", f"{request.scope['root_path']}/v1/tables/{answer.table_id}".encode()))
    body = answer.snapshot
    if answer.extra:
        body = body[:-1] + b"," + to_json(answer.extra)[1:]
    return Reply(status, [JSON_TYPE, *headers], body)
