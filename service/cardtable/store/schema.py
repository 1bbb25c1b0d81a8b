"""Bringing a database up to this release's schema."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, event

from cardtable.store.errors import CannotOpen
from cardtable.store.log import Mode

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the migrations inside the package; an editable install finds them in the checkout.
MIGRATIONS = (
    _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent.parent / "migrations"
)

# What a database of the first schema would hold after its upgrade.
_STAND_INS = (
    "summaries AS SELECT table_id, game, preset, status, created_at, due_at, NULL AS ref, NULL AS winner, "
    "NULL AS seats, NULL AS players, CAST(NULL AS bigint) AS due_since FROM {schema}summaries",
    "listings AS SELECT '' AS ref, '' AS player, status, created_at, table_id FROM summaries",
    "feed (position, table_id, first_version, last_version) AS SELECT 0, '', 0, 0 WHERE false",
    "feed_floor (position) AS SELECT 0",
    "hidden (table_id) AS SELECT '' WHERE false",
)


def needs_upgrade(connection: Connection, name: str, mode: Mode) -> bool:
    """Only reads. Raises `CannotOpen` for a schema that this release must leave alone."""
    scripts = ScriptDirectory(str(MIGRATIONS))
    found = MigrationContext.configure(connection).get_current_heads()
    if not {script.revision for script in scripts.walk_revisions()}.issuperset(found):
        raise CannotOpen(f"{name} was written by a newer release of cardtable, or by another program.")
    if found == (scripts.get_current_head(),):
        return False
    if not found and mode != "serve":
        raise CannotOpen(f"{name} holds no cardtable data.")
    return True


def read_as_upgraded(reading: Engine) -> Callable[[], None]:
    """Has temporary views stand in for an upgrade, until the function that it gives is called."""
    schema = "main." if reading.dialect.name == "sqlite" else ""

    def create_views(connection: Any, _: object) -> None:
        for view in _STAND_INS:
            connection.execute(f"CREATE TEMP VIEW {view.format(schema=schema)}")

    def stop() -> None:
        event.remove(reading, "connect", create_views)
        reading.dispose()

    event.listen(reading, "connect", create_views)
    reading.dispose()
    return stop


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
