"""Fills a database without a server, with the rows that a server would have written."""

import secrets
from itertools import islice

from bench.run import Failed
from bench.scripts import SECRET, versions
from bench.waves import Seated
from cardtable.games.moves import move_fields
from cardtable.runtime.draft import Draft
from cardtable.store import open_store
from cardtable.store.rows import Append
from cardtable.tables.creation import tokens_of

_ROWS_A_COMMIT = 50_000


def store_copies(
    database: str, seed: int, version: int, copies: int, *, to_come: int = 0, checkpoints: bool = True
) -> list[Seated]:
    """Plays one game up to `version`, and stores it under many ids."""
    game, draft = versions(seed, endless=True), Draft()
    for table in islice(game, version + 1):
        draft.add(table)
    original = draft.finish(None)
    if not checkpoints:
        original = original._replace(checkpoints=())
    ids = [secrets.token_hex(16) for _ in range(copies)]
    batch = max(1, _ROWS_A_COMMIT // len(original.rows))
    with open_store(database) as store:
        for start in range(0, copies, batch):
            if not all(store.append([_copy(original, table_id) for table_id in ids[start : start + batch]])):
                raise Failed("the store refused a table")
    tokens = tokens_of(table.charter, SECRET)
    moves = [move_fields(later.last.move) for later in islice(game, to_come) if later.last.move]
    return [Seated(table_id, tokens.seats if tokens else {}, version, moves) for table_id in ids]


def _copy(original: Append, table_id: str) -> Append:
    return Append(
        [row._replace(table_id=table_id) for row in original.rows],
        [summary._replace(table_id=table_id) for summary in original.summaries],
        [checkpoint._replace(table_id=table_id) for checkpoint in original.checkpoints],
    )
