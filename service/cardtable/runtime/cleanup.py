"""Removing the tables that have not changed for a long time, while the service runs."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from cardtable.errors import Refused
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.limits import now

logger = logging.getLogger("cardtable")

_PAGE = 200
_TABLES_A_DELETE = 10  # Moves wait while a delete commits.
_MOST_SECONDS_BETWEEN = 600


async def keep_for(ledger: Ledger, age: timedelta) -> None:
    seconds = age.total_seconds()
    while True:
        with suppress(Refused):
            if removed := await _remove_idle(ledger, now() - round(seconds * 1000)):
                logger.info("Removed the tables that had not changed for %s: %d.", age, removed)
        await asyncio.sleep(min(max(seconds / 10, 0.5), _MOST_SECONDS_BETWEEN))


async def _remove_idle(ledger: Ledger, since: int) -> int:
    removed, after = 0, ""
    while True:
        idle, following = await ledger.read(ledger.store.idle, since, after, _PAGE)
        for start in range(0, len(idle), _TABLES_A_DELETE):
            removed += len(await ledger.delete(idle[start : start + _TABLES_A_DELETE], since))
        if following is None:
            return removed
        after = following
