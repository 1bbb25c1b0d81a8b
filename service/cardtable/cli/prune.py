"""`cardtable prune`."""

import time
from typing import Annotated

import typer

from cardtable.cli.options import STATUSES, Database, opened, read_status
from cardtable.cli.tables import require_listing, timestamp
from cardtable.games.wording import counted
from cardtable.input.ages import seconds_in


def read_age(text: str) -> float:
    try:
        return seconds_in(text)
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None


def prune(
    older_than: Annotated[
        float,
        typer.Option(
            parser=read_age, metavar="AGE", help="The time since a table's last version: 12h, 30d, 8w."
        ),
    ],
    status: Annotated[
        list[str] | None,
        typer.Option(
            parser=read_status,
            metavar="|".join(STATUSES),
            help="Only tables with this status; repeat it for several. Default: any, games in play too.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the tables, and delete nothing.")] = False,
    database: Database = None,
) -> None:
    """Delete old tables for good.

    Stop the server first, unless it is a dry run. Each table goes whole, even if the disk is nearly full.
    """
    from cardtable.store.maintenance import idle_tables

    since = round((time.time() - older_than) * 1000)
    with opened(database, "read" if dry_run else "maintain") as store:
        if status:
            require_listing(store)
        old = [table for table in idle_tables(store, since) if not status or table.status in status]
        if old and not dry_run:
            store.prune([table.table_id for table in old])
    for table in old:
        print(f"{table.table_id}  {table.status or 'unknown':10}  last changed {timestamp(table.written_at)}")
    amount = f"{counted(len(old), 'table')} and {counted(sum(table.version + 1 for table in old), 'version')}"
    print(f"Would delete {amount}." if dry_run else f"Deleted {amount}.")
