"""What a client asks of a table, and what it gets back, with no HTTP in either."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cardtable.tables.access import Audience, Caller, audience_at_seat, audience_of, identify
from cardtable.tables.table import Table


class RetryKey(NamedTuple):
    """Hashes of an idempotency key, and of the caller, path and body that it came with."""

    key_hash: str
    request_hash: str


class Call(NamedTuple):
    table_id: str
    token_hash: str | None
    if_match: frozenset[str] | None = None  # The versions that the client would accept, as text.
    key: RetryKey | None = None
    secret: str | None = None  # The idempotency key itself.
    has_api_key: bool = False
    seat: str | None = None  # The seat whose view is asked for, as it was typed.

    def caller_at(self, table: Table) -> Caller:
        return identify(table, self.token_hash, self.has_api_key)

    def audience_at(self, latest: Table) -> Audience:
        caller = self.caller_at(latest)
        if self.seat:
            return audience_at_seat(latest, caller, self.seat)
        return audience_of(latest, caller, self.has_api_key)


class Answer(NamedTuple):
    table_id: str
    version: int
    snapshot: bytes
    is_latest: bool
    is_private: bool  # Another caller may get another snapshot of this version.
    replayed: bool = False
    extra: Mapping[str, Any] | None = None  # Fields to send beside the snapshot's own.


class Message(NamedTuple):
    """One server-sent event. With nothing in it, it is a ping."""

    id: str | None = None
    data: bytes | None = None
    event: str | None = None
