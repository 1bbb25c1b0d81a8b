"""Saying why a table cannot be rebuilt: only real damage calls for a backup."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from cardtable.errors import Refused
from cardtable.store.errors import Damaged
from cardtable.tables.codec import BadEntry, UnknownGame

logger = logging.getLogger("cardtable")


@contextmanager
def reporting(table_id: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        if isinstance(error, Damaged) or (isinstance(error, BadEntry) and not error.seems_newer):
            logger.error("Table %s is damaged: %s.", table_id, error)
            detail = f"This table's log is damaged: {error}. The operator can restore it from a backup."
            raise Refused("TableDamaged", detail) from None
        cause = why_not_rebuilt(error)
        logger.error("Table %s cannot be rebuilt: %s. It arose at:\n%s", table_id, cause, frames_of(error))
        raise Refused(
            "TableUnreadable", f"This table's log is intact, but it cannot be rebuilt: {cause}."
        ) from None


def why_not_rebuilt(error: Exception) -> str:
    if isinstance(error, UnknownGame):
        return str(error)
    if isinstance(error, BadEntry):
        return "an entry is of a kind that only a newer release of cardtable knows"
    return f"applying an entry fails with {type(error).__name__}, which is a fault in cardtable"


def frames_of(error: Exception) -> str:
    """Where it happened, but not its text, which may quote a token or a hidden card."""
    return "".join(traceback.format_tb(error.__traceback__)).rstrip()
