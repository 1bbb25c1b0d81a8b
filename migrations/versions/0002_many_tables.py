"""The listing's filters, the feed, deleting while serving, and a guard against SQLite's REPLACE.

It cannot read a game, so it leaves `summaries.seats` empty for the server to fill as it starts.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# The rows of `listings` for one summary, which a trigger calls OLD or NEW.
LISTINGS_OF = """
    SELECT refs.value AS ref, players.value AS player, {row}.status, {row}.created_at, {row}.table_id
    FROM (SELECT '' AS value UNION SELECT '=' || {row}.ref WHERE {row}.ref IS NOT NULL) AS refs,
         (SELECT '' AS value UNION SELECT '=' || value FROM {players}) AS players
"""
KEY = "ref, player, status, created_at, table_id"
LISTED = ("status", "created_at", "ref", "players")


def upgrade() -> None:
    op.drop_index("summaries_by_age")  # First, so that a full disk has its pages for what follows.
    for name in ("ref", "winner", "seats", "players"):
        op.add_column("summaries", sa.Column(name, sa.Text))
    op.add_column("summaries", sa.Column("due_since", sa.BigInteger))
    waits = sa.text("due_since IS NOT NULL")
    op.create_index(
        "summaries_by_wait", "summaries", ["due_since"], sqlite_where=waits, postgresql_where=waits
    )
    old = sa.text("seats IS NULL")
    op.create_index("summaries_to_fill", "summaries", ["table_id"], sqlite_where=old, postgresql_where=old)
    op.create_table(
        "listings",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("ref", "player", "status")),
        sa.Column("created_at", sa.BigInteger, primary_key=True),
        sa.Column("table_id", sa.Text, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.execute("INSERT INTO listings SELECT '', '', status, created_at, table_id FROM summaries")

    op.create_table(
        "feed",
        sa.Column("position", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("table_id", sa.Text, nullable=False),
        sa.Column("first_version", sa.Integer, nullable=False),
        sa.Column("last_version", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("feed_by_table", "feed", ["table_id"])
    position = sa.Column("position", sa.BigInteger, primary_key=True, autoincrement=False)
    op.bulk_insert(op.create_table("feed_floor", position, sqlite_with_rowid=False), [{"position": 0}])
    op.create_table("hidden", sa.Column("table_id", sa.Text, primary_key=True), sqlite_with_rowid=False)

    if op.get_bind().dialect.name == "sqlite":
        _on_sqlite()
    else:
        _on_postgresql()


def _on_sqlite() -> None:
    old, new = (LISTINGS_OF.format(row=row, players=f"json_each({row}.players)") for row in ("OLD", "NEW"))
    remove, add = f"DELETE FROM listings WHERE ({KEY}) IN ({old});", f"INSERT INTO listings {new};"
    changed = " OR ".join(f"OLD.{name} IS NOT NEW.{name}" for name in LISTED)
    op.execute(f"CREATE TRIGGER summaries_insert AFTER INSERT ON summaries BEGIN {add} END")
    op.execute(
        f"CREATE TRIGGER summaries_update AFTER UPDATE ON summaries WHEN {changed} BEGIN {remove} {add} END"
    )
    op.execute(f"CREATE TRIGGER summaries_delete AFTER DELETE ON summaries BEGIN {remove} END")

    # REPLACE deletes the rows in its way without running their triggers.
    in_the_way = {
        "log": [
            "rowid = NEW.rowid",
            "table_id = NEW.table_id AND version = NEW.version",
            "table_id = NEW.table_id AND key_hash = NEW.key_hash",
        ],
        "salts": ["true"],
    }
    for table, conditions in in_the_way.items():
        taken = " OR ".join(f"EXISTS (SELECT 1 FROM {table} WHERE {condition})" for condition in conditions)
        op.execute(
            f"CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} WHEN {taken} "
            f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        )


def _on_postgresql() -> None:
    old, new = (
        LISTINGS_OF.format(row=row, players=f"json_array_elements_text({row}.players::json)")
        for row in ("OLD", "NEW")
    )
    # One by one: a join that was planned while the table was small would go on reading all of it.
    remove = (
        f"FOR gone IN {old} LOOP DELETE FROM listings WHERE ({KEY}) = "
        "(gone.ref, gone.player, gone.status, gone.created_at, gone.table_id); END LOOP;"
    )
    add = f"INSERT INTO listings {new};"
    changed = " OR ".join(f"OLD.{name} IS DISTINCT FROM NEW.{name}" for name in LISTED)
    op.execute(
        "CREATE FUNCTION cardtable_list() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE gone record; BEGIN "
        f"IF TG_OP = 'TRUNCATE' THEN TRUNCATE listings; END IF; "
        f"IF TG_OP IN ('UPDATE', 'DELETE') THEN {remove} END IF; "
        f"IF TG_OP IN ('UPDATE', 'INSERT') THEN {add} END IF; RETURN NULL; END $$"
    )
    for action, scope in {
        "insert": "ROW",
        "update": f"ROW WHEN ({changed})",
        "delete": "ROW",
        "truncate": "STATEMENT",
    }.items():
        op.execute(
            f"CREATE TRIGGER summaries_{action} AFTER {action.upper()} ON summaries "
            f"FOR EACH {scope} EXECUTE FUNCTION cardtable_list()"
        )

    for table in ("log", "salts"):
        op.execute(f"DROP TRIGGER {table}_no_delete ON {table}")
        op.execute(
            f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} FOR EACH STATEMENT "
            f"WHEN (current_setting('cardtable.deleting', true) IS DISTINCT FROM '{table}') "
            "EXECUTE FUNCTION cardtable_refuse_change()"
        )

    # The lock lasts until the commit can be seen, and the INSERT sees all that came before the lock.
    op.execute(
        """
        CREATE FUNCTION cardtable_feed(runs jsonb, clock bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_advisory_xact_lock(x'6361726403'::bigint);
            INSERT INTO feed
            SELECT greatest(clock, (SELECT max(position) FROM feed), (SELECT position FROM feed_floor))
                + (run ->> 0)::bigint, run ->> 1, (run ->> 2)::int, (run ->> 3)::int
            FROM jsonb_array_elements(runs) AS run;
        END $$
        """
    )
