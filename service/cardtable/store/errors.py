"""How the store fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, SQLAlchemyError


class CannotOpen(Exception):
    """The database cannot be used, and has not been changed."""


class StorageError(Exception):
    """A read or write failed. A write may or may not stand."""


class Damaged(Exception):
    """One table's log has a gap, or a row that is not what was written."""


def cause_of(error: Exception) -> str:
    """The driver's first line, without the statement or its parameters, which hold hidden cards."""
    source = error.orig if isinstance(error, DBAPIError) else error
    return str(source).strip().partition("\n")[0]


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        raise StorageError(cause_of(error)) from None
