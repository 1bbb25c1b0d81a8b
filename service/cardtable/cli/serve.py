"""`cardtable serve`."""

import os
from typing import Annotated

import typer

from cardtable.cli.errors import Mistake, warn
from cardtable.cli.options import Database, read_settings


def serve(
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Where to listen. Default: CARDTABLE_HOST, or 127.0.0.1."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", help="0 takes a free one. Default: CARDTABLE_PORT, or 8000."),
    ] = None,
    database: Database = None,
) -> None:
    """Run the service until Ctrl-C or SIGTERM.

    It creates or upgrades the database first. Its other settings are CARDTABLE_* variables.
    """
    settings = read_settings(host=host, port=port, database=database)

    from cardtable.catalog import BadPreset
    from cardtable.server import running
    from cardtable.settings import misspelt_variables
    from cardtable.store.errors import CannotOpen, StorageError

    for warning in misspelt_variables():
        warn(warning)
    os.umask(0o077)  # A new database holds every hidden card.
    try:
        running.serve(settings)
    except (running.CannotListen, BadPreset, CannotOpen) as error:
        raise Mistake(str(error)) from None
    except StorageError as error:
        raise Mistake(f"The database cannot be read: {error}.") from None
