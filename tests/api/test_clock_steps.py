"""Bots and timers go on when the machine's clock is stepped."""

import time

import pytest

from tests.support.needs import wait_for
from tests.support.servers import server_thread
from tests.support.tables import ONE_MOVE_GAME, HttpTable, accepted

HOUR, DAY = 3600, 86_400
NO_MATCH = {"hands": {"A": ["Blue 1"], "B": ["Blue 2"]}, "discard": ["Red 5"], "supply": ["Red 9", "Red 8"]}
WAITS = [{"seats": [{"bot": "smart"}, {}], "bot_delay": 0.4}, {"turn_seconds": 0.4}]


@pytest.fixture
def set_clock(monkeypatch):
    true_time = time.time_ns
    return lambda seconds: monkeypatch.setattr(time, "time_ns", lambda: true_time() + seconds * 10**9)


def head(http, table):
    """Not through the API, as a read would draw the server's attention to the table."""
    return http.service.ledger.store.latest(table.id).version


@pytest.mark.parametrize(("first", "then"), [(0, -HOUR), (DAY, 0)], ids=["back", "forward and back"])
def test_no_wait_is_longer_than_its_setting(tmp_path, set_clock, first, then):
    with server_thread(tmp_path / "a.db") as http:
        set_clock(first)
        tables = [HttpTable.create(http, "uno", position=NO_MATCH, **wait) for wait in WAITS]
        set_clock(then)
        # A draws a card and plays it.
        wait_for(lambda: all(head(http, table) >= 2 for table in tables), seconds=20)


def test_nor_when_the_clock_went_back_while_the_server_was_down(database, set_clock):
    slow = [{**WAITS[0], "bot_delay": 1}, {"turn_seconds": 1}]
    with server_thread(database) as http:
        tables = [HttpTable.create(http, "uno", position=ONE_MOVE_GAME, **wait) for wait in slow]
    set_clock(-HOUR)
    with server_thread(database) as http:
        wait_for(lambda: all(head(http, table) == 1 for table in tables), seconds=20)


def test_a_step_cuts_no_turn_short(tmp_path, set_clock):
    with server_thread(tmp_path / "a.db") as http:
        table = HttpTable.create(http, "uno", position=ONE_MOVE_GAME, turn_seconds=600)
        set_clock(DAY)
        assert accepted(table.get(after=0, wait=0.7))["version"] == 0
