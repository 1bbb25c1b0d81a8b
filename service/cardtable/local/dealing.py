"""The fields of a create request as a table with no server: nobody waits for it, and no timer acts."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cardtable.catalog import BadPreset, load_catalog
from cardtable.client.errors import CardtableError, invalid_request
from cardtable.client.writing import write_json
from cardtable.errors import Refused
from cardtable.tables.access import digest
from cardtable.tables.creation import Fresh, create
from cardtable.tables.events import Access
from cardtable.tables.presets import Preset, Presets, read_request
from cardtable.tables.requests import CreateTableRequest
from cardtable.tables.table import Table

NOW = 0  # No clock, so that a seed gives the same snapshots every time.


def public_error(refused: Refused, preamble: str = "") -> CardtableError:
    return CardtableError(refused.code, preamble + refused.detail, None, refused.extra)


def current_presets() -> Presets:
    """The built-in ones and those in CARDTABLE_PRESETS, which are read again when a file there changes."""
    folder = os.environ.get("CARDTABLE_PRESETS", "").strip()
    if not folder:
        return _load_presets(None, ())
    stamps = []
    with suppress(OSError), os.scandir(folder) as files:  # Loading says what is wrong.
        for file in files:
            stamps.append((file.name, file.stat().st_mtime_ns, file.stat().st_size))
    return _load_presets(Path(folder).absolute(), tuple(stamps))


@lru_cache(maxsize=4)
def _load_presets(folder: Path | None, stamps: object) -> Presets:
    try:
        return load_catalog(folder).presets
    except BadPreset as error:
        raise invalid_request(str(error)) from None


def as_json(value: object) -> Any:
    """What a server would be sent."""
    return json.loads(write_json(value))


def read_fields(preset: str, fields: Mapping[str, Any], access: Access) -> tuple[Preset, CreateTableRequest]:
    chosen, request = read_request(current_presets(), as_json({**fields, "preset": preset}))
    seats = request.seats and tuple(
        replace(seat, vacant=False) if seat.vacant else seat for seat in request.seats
    )
    untimed = replace(request, turn_seconds=None, max_timeouts=None, idle_seconds=None, bot_delay=0)
    return chosen, replace(untimed, access=access, seats=seats)


def first_versions(preset: Preset, request: CreateTableRequest) -> Iterator[Table]:
    """Version 0, and one for each of the request's moves."""
    seed = secrets.token_hex(32) if request.seed is None else request.seed
    return create(preset, request, Fresh(table_id(seed), seed, salt="", secret=""), NOW)


def table_id(seed: str) -> str:
    return digest(f"table/{seed}")[:32]
