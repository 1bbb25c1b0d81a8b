"""Tokens, and who may do what."""

import hmac
from hashlib import sha256
from typing import Literal, NamedTuple

from cardtable.errors import Refused
from cardtable.games.immutable import frozen
from cardtable.games.model import Seat, Viewer
from cardtable.tables.table import Table

Role = Literal["anyone", "spectator", "seat", "host", "invite"]

_TOKEN_LENGTH = 40
_TOKEN_NAMES = {"seat": "a seat's token", "host": "the host token", "invite": "the invite token"}


@frozen
class Tokens:
    """Shown once: the service keeps only their hashes."""

    host: str
    invite: str
    seats: dict[Seat, str]


class Caller(NamedTuple):
    """On an open table the role is `anyone`, who may do everything."""

    role: Role
    seat: Seat | None = None


ANYONE = Caller("anyone")
SPECTATOR = Caller("spectator")


def digest(secret: str) -> str:
    return sha256(secret.encode("utf-8", "surrogatepass")).hexdigest()


def derive(salt: str, secret: str, purpose: str) -> str:
    """A token that a retry can make again, since only the client holds `secret`."""
    return hmac.new(salt.encode(), f"{purpose}/{secret}".encode(), sha256).hexdigest()[:_TOKEN_LENGTH]


def find_caller(table: Table, token_hash: str | None) -> Caller | None:
    if table.is_open:
        return ANYONE
    if token_hash is None:
        return SPECTATOR
    for seat in table.seats:
        if seat.token_hash == token_hash:
            return Caller("seat", seat.id)
    if token_hash == table.charter.host_hash:
        return Caller("host")
    return Caller("invite") if token_hash == table.charter.invite_hash else None


def identify(table: Table, token_hash: str | None) -> Caller:
    caller = find_caller(table, token_hash)
    if caller is None:
        raise Refused("InvalidToken", "That token is not one of this table's, or its seat has been freed.")
    return caller


def require(caller: Caller, roles: tuple[Role, ...]) -> None:
    """With no roles, the action is for open tables alone."""
    if caller.role in roles or caller.role == "anyone":
        return
    if not roles:
        raise Refused("Forbidden", "A private table does not offer this.")
    needed = " or ".join(_TOKEN_NAMES[role] for role in roles)
    if caller.role == "spectator":
        raise Refused("TokenRequired", f"This table is private: send {needed} as 'Authorization: Bearer …'.")
    raise Refused("Forbidden", f"This needs {needed}.")


def require_own_seat(caller: Caller, seat: Seat) -> None:
    if caller.role == "seat" and caller.seat != seat:
        raise Refused("Forbidden", f"That token is seat {caller.seat}'s, and cannot act for seat {seat}.")


def viewer_of(latest: Table, caller: Caller | None) -> Viewer:
    """What the caller sees of any version, going by the latest: a finished table hides nothing."""
    return Viewer(caller and caller.seat, latest.is_open or latest.status == "finished")
