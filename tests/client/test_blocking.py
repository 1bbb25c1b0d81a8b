"""The blocking client runs coroutines, and nothing of that may show."""

import asyncio
import inspect
from unittest.mock import AsyncMock, create_autospec

import pytest

import cardtable


@pytest.fixture
def client(url):
    with cardtable.Client(url) as client:
        yield client


def test_a_stream_outlives_the_event_loop_in_which_it_was_first_read(client):
    table = client.create("inspector")
    stream = table.stream(after=-1)

    async def first():
        return next(stream)

    assert asyncio.run(first()).version == 0
    table.close()
    assert [snapshot.version for snapshot in stream] == [1]


def test_a_strategys_error_comes_through_as_it_is(client):
    script = iter([])
    with pytest.raises(StopIteration):
        client.create("inspector").play(lambda snapshot: next(script))


def test_the_seat_is_asked_for_if_it_is_not_known(client):
    host = client.create("uno", seats=2)
    assert client.table(host.id, host.tokens.seats["B"]).seat == "B"


def test_methods_look_as_what_they_are():
    assert not isinstance(create_autospec(cardtable.Table, instance=True).move, AsyncMock)
    assert inspect.iscoroutinefunction(cardtable.AsyncTable.move)
    assert "legal_moves" in cardtable.Table.move.__doc__
