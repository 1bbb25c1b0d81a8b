"""`cardtable serve`."""

import os
from difflib import get_close_matches
from typing import Annotated

import typer

from cardtable.cli.errors import Mistake, warn
from cardtable.cli.options import Database, read_settings

_PREFIX = "CARDTABLE_"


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
    _warn_of_misspelt_variables([name.upper() for name in type(settings).model_fields])

    from cardtable.catalog import BadPreset
    from cardtable.server import running
    from cardtable.store.errors import CannotOpen, StorageError

    os.umask(0o077)  # A new database holds every hidden card.
    try:
        running.serve(settings)
    except (running.CannotListen, BadPreset, CannotOpen) as error:
        raise Mistake(str(error)) from None
    except StorageError as error:
        raise Mistake(f"The database cannot be read: {error}.") from None


def _warn_of_misspelt_variables(known: list[str]) -> None:
    """CARDTABLE_APIKEY would leave the server open. Not an error: Kubernetes sets such names of its own."""
    for variable in os.environ:
        name = variable.upper().removeprefix(_PREFIX)
        if variable.upper().startswith(_PREFIX) and name not in known:
            advice = "".join(
                f" Did you mean {_PREFIX}{near}?" for near in get_close_matches(name, known, n=1)
            )
            warn(f"{variable} is not a setting, and is ignored.{advice}")
