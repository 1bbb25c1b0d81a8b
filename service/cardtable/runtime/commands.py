"""Every change that a client can ask for."""

import hmac
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext
from hashlib import sha256
from typing import Any

from cardtable.errors import Refused
from cardtable.input.fields import read
from cardtable.runtime.calls import Answer, Call
from cardtable.runtime.derived import CHECKPOINT_EVERY, Draft
from cardtable.runtime.ledger import TABLE_ID_BYTES, Ledger, Outcome
from cardtable.runtime.limits import Gate, now, overloaded, paced
from cardtable.tables import changes, creation, seating
from cardtable.tables.access import Caller, Role, digest, find_caller, identify, require, viewer_of
from cardtable.tables.due import has_only_bots
from cardtable.tables.presets import Presets, read_request
from cardtable.tables.requests import EmptyRequest, RewindRequest
from cardtable.tables.snapshot import Version
from cardtable.tables.table import Table

Act = Callable[[Table, Caller], Awaitable[Sequence[Table]]]
Charge = Callable[[int], None]
"""Counts new tables against the caller's rate, or refuses."""

MOVES_A_TABLE = 100
BOTS_ALONE_COST = 100


class Commands:
    def __init__(self, ledger: Ledger, presets: Presets, id_salt: str) -> None:
        self._ledger = ledger
        self._presets = presets
        self._id_salt = id_salt
        self._imports = Gate(1, 64, "long records")
        self._short_imports = Gate(16, 4096, "records")

    async def create(self, call: Call, charge: Charge) -> Answer:
        moves = call.body.get("moves") if isinstance(call.body, dict) else None
        move_count = len(moves) if isinstance(moves, list) else 0
        charge(move_count // MOVES_A_TABLE)
        fresh = self._fresh(call.secret)
        outcome = call.key and await self._ledger.replay(fresh.table_id, call.key)
        if not outcome:
            gate = self._imports if move_count > CHECKPOINT_EVERY else self._short_imports
            async with gate if move_count else nullcontext():
                outcome = await self._create(call, fresh, charge)
        tokens = creation.tokens_of(outcome.latest.charter, fresh.secret)
        first_token = next(iter(tokens.seats.values()), None) if tokens else None
        return _answer(outcome, first_token and digest(first_token), {"tokens": tokens})

    async def _create(self, call: Call, fresh: creation.Fresh, charge: Charge) -> Outcome:
        draft = Draft()
        async for table in paced(creation.create(*read_request(self._presets, call.body), fresh, now())):
            if table.version == 0 and has_only_bots(table):
                charge(BOTS_ALONE_COST - 1)
            draft.add(table)
        if version := await self._ledger.commit(draft, call.key):
            return Outcome(version, version.table)
        if replay := call.key and await self._ledger.replay(fresh.table_id, call.key):
            return replay
        raise overloaded("tables")

    async def move(self, call: Call, move_type: str | None = None) -> Answer:
        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            body = changes.with_move_type(call.body, move_type) if move_type else call.body
            return [changes.submit_move(table, caller, body, now())]

        return _answer(await self._change(call, ("seat",), act), call.token_hash)

    async def rewind(self, call: Call, *, to_start: bool = False) -> Answer:
        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            if to_start:
                read(EmptyRequest, call.body)
            version = 0 if to_start else read(RewindRequest, call.body).version
            past = await self._ledger.at(Version(table), version)
            return [changes.rewind(table, past.table, now())]

        return _answer(await self._change(call, (), act), call.token_hash)

    async def join(self, call: Call) -> Answer:
        secret = call.secret or secrets.token_hex(32)

        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            return [seating.join(table, call.body, secret, now())]

        outcome = await self._change(call, ("invite",), act)
        token = seating.join_token(outcome.latest, secret)
        identify(outcome.latest, digest(token))  # A seat that was freed since gets no replay.
        return _answer(outcome, digest(token), {"token": token})

    async def start(self, call: Call) -> Answer:
        return await self._as_host(call, seating.start)

    async def close(self, call: Call) -> Answer:
        return await self._as_host(call, changes.close)

    async def change_seat(self, call: Call, seat: str) -> Answer:
        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            return [seating.change_seat(table, caller, seat, call.body, now())]

        return _answer(await self._change(call, ("seat", "host"), act), call.token_hash)

    async def rematch(self, call: Call, charge: Charge) -> Answer:
        """The request that makes the table gets its version 0; any later one gets it as it is by then."""
        fresh = self._fresh(None)

        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            read(EmptyRequest, call.body)
            if table.rematch:
                return ()
            old, new = creation.rematch(table, fresh, now())
            charge(BOTS_ALONE_COST if has_only_bots(new) else 1)
            return new, old

        outcome = await self._change(call, ("seat", "host"), act)
        latest = await self._ledger.latest(outcome.version.table.rematch or "")
        made_it = outcome.replayed or latest.table.id == fresh.table_id
        version = await self._ledger.at(latest, 0) if made_it else latest
        return _answer(Outcome(version, latest.table, outcome.replayed), call.token_hash)

    async def _as_host(self, call: Call, change: Callable[[Table, int], Table]) -> Answer:
        async def act(table: Table, caller: Caller) -> Sequence[Table]:
            read(EmptyRequest, call.body)
            return [change(table, now())]

        return _answer(await self._change(call, ("host",), act), call.token_hash)

    async def _change(self, call: Call, roles: tuple[Role, ...], act: Act) -> Outcome:
        async def decide(table: Table) -> Sequence[Table]:
            caller = identify(table, call.token_hash)
            require(caller, roles)
            if call.if_match is not None and str(table.version) not in call.if_match:
                detail = f"The table has moved on to version {table.version}. Read it again, then decide."
                raise Refused("VersionConflict", detail, {"version": table.version})
            return await act(table, caller)

        return await self._ledger.change(call.table_id, decide, call.key, call.token_hash)

    def _fresh(self, key: str | None) -> creation.Fresh:
        """A keyed create has one possible id, so that its retry finds the table."""
        secret = key or secrets.token_hex(32)
        table_id = hmac.new(self._id_salt.encode(), secret.encode(), sha256).digest()[:TABLE_ID_BYTES].hex()
        return creation.Fresh(table_id, seed=secrets.token_hex(32), salt=secrets.token_hex(16), secret=secret)


def _answer(outcome: Outcome, token_hash: str | None, extra: Mapping[str, Any] | None = None) -> Answer:
    """A replay is drawn as the first answer was, unless the token has been revoked since."""
    table = outcome.version.table
    viewer = viewer_of(table, find_caller(outcome.latest, token_hash))
    is_latest = table.version == outcome.latest.version
    return Answer(
        table.id, table.version, outcome.version.snapshot(viewer), is_latest, outcome.replayed, extra
    )
