"""One reader's way through every version of a table, in order."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress

from cardtable.errors import Refused
from cardtable.runtime.archive import Archive
from cardtable.runtime.calls import Call, Message
from cardtable.runtime.draft import CHECKPOINT_EVERY
from cardtable.runtime.ledger import Ledger
from cardtable.runtime.watchers import pinged
from cardtable.tables.snapshot import snapshot_json
from cardtable.tables.table import Table

MOST_PAST_VERSIONS = 1000

# An EventSource drops an event that has no data.
_REVOKED = Message(event="revoked", data=b"{}")


async def messages(ledger: Ledger, call: Call, sent: int) -> AsyncGenerator[Message, None]:
    """Ends when the reader has lost its seat or is far behind, and when the table or the service goes.

    It also ends on a refusal: the reader reconnects, and is then told why.
    """
    past_versions = 0
    watching = ledger.watchers.watch(call.table_id)
    with watching as watcher, pinged(watcher), ledger.metrics.open_stream(), suppress(Refused):
        latest = await ledger.latest(call.table_id)
        ledger.watchers.publish(latest)
        watcher.queue.append(latest)
        while not watcher.closed:
            if watcher.ping_due:
                watcher.ping_due = False
                yield Message()
            elif not watcher.queue:
                await watcher.wait()
            elif (newest := watcher.queue.popleft()).table.version > sent:
                try:
                    audience = call.audience_at(newest.table)
                except Refused:
                    yield _REVOKED
                    return
                if newest.table.version > sent + 1:
                    async for past in _between(ledger.archive, sent, newest.table):
                        yield Message(str(past.version), snapshot_json(past, *audience))
                        past_versions += 1
                        if watcher.closed or past_versions == MOST_PAST_VERSIONS:
                            return
                sent = newest.table.version
                yield Message(str(sent), ledger.cache.snapshot(newest, audience))


async def _between(archive: Archive, after: int, newest: Table) -> AsyncIterator[Table]:
    """In short pages, as a slow reader holds one."""
    table = (await archive.load(newest.id, after + 1)).table
    yield table
    while table.version < newest.version - 1:
        async for later in archive.following(
            table, min(table.version + CHECKPOINT_EVERY, newest.version - 1)
        ):
            yield (table := later)
