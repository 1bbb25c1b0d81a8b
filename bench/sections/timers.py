"""How soon a bot answers a person while the server plays the turns of tables that no one attends."""

import asyncio
import re
import time
from contextlib import closing
from functools import reduce
from typing import Any, NamedTuple

import orjson

from bench import servers, waves
from bench.fill import played, store_copies
from bench.links import Http, Inbox, request
from bench.results import Figures, Result, figure, latency_ratio
from bench.run import API_KEY, PATIENCE_SECONDS, TABLES, Failed, Run
from bench.samples import Sample
from bench.scripts import Script, create_body

_THINKING_SECONDS = 0.005
_TIMER_MOVES = re.compile(rb'^cardtable_moves_total\{.*by="timer".*\} (\S+)$', re.MULTILINE)
_HEADER = ("A person and a bot", "Own move, p50 ms", "Answer, p50 ms", "Longest ms", "Timer moves a second")


class _Backlog(NamedTuple):
    name: str
    tables: int
    turn_seconds: int
    marks: range  # Counts of the timers' moves. A round lasts from each to the next.


class _Round(NamedTuple):
    moves: Sample
    answers: Sample


async def measure(run: Run) -> list[Result]:
    abandoned, overdue = (300, 500) if run.quick else (3000, 5000)
    backlogs = [
        # From when each has moved once. They fall due for ever.
        _Backlog(
            f"beside {abandoned:,} abandoned tables",
            abandoned,
            1,
            range(abandoned, 2 * abandoned + 1, abandoned // 5),
        ),
        # From the end of their grace. Each owes at least one move, so the backlog outlasts the last round.
        _Backlog(f"with {overdue:,} overdue at a start", overdue, 3600, range(0, overdue, overdue // 6)),
    ]
    ratios: list[Result] = []
    rows = []
    for backlog in backlogs:
        lead_in, *rounds = await _beside(run, backlog)
        if not rounds:
            raise Failed("the backlog was gone before a round began")
        moves, answers = zip(*rounds, strict=True)
        ratios.append(latency_ratio(f"A bot's answer / own move, {backlog.name}", 50, answers, moves, 3, 1))
        own, bots = reduce(Sample.plus, moves), reduce(Sample.plus, answers)
        waits = own.percentile(50), bots.percentile(50), bots.plus(lead_in.answers).percentile(100)
        rows.append(
            [backlog.name.capitalize(), *(figure(wait * 1000) for wait in waits), figure(1 / bots.wall_each)]
        )
    return [*ratios, Figures(_HEADER, rows)]


async def _beside(run: Run, backlog: _Backlog) -> list[_Round]:
    """The first is the time until the first mark."""
    database = run.new_database()
    games = [played(seed, 10, turn_seconds=backlog.turn_seconds) for seed in range(TABLES)]
    store_copies(database, games, backlog.tables)
    async with servers.cardtable(run, database) as server, asyncio.timeout(PATIENCE_SECONDS):
        body = create_body(0) | {"seats": [{}, {"bot": "smart"}]}
        (table,) = await waves.create_tables(server, [Script(body, [])])
        with (
            closing(await Http.connect(server.port)) as link,
            closing(await Inbox.connect(server.port)) as stream,
        ):
            await stream.exchange(table.read(suffix="/stream"))
            person, rounds, done = _Person(table, link, stream), [], 0
            for mark in backlog.marks:
                began, done_before, waits = time.perf_counter(), done, []
                while done <= mark:
                    waits.append(await person.get_an_answer())
                    done = await _timer_moves(link)
                if waits:
                    work = Sample(done - done_before, time.perf_counter() - began)
                    rounds.append(
                        _Round(*(work._replace(latencies=each) for each in zip(*waits, strict=True)))
                    )
    return rounds


async def _timer_moves(link: Http) -> int:
    await link.exchange(request("GET", "/metrics", x_api_key=API_KEY))
    return round(sum(map(float, _TIMER_MOVES.findall(link.body))))


class _Person:
    """Seat A, who follows the table's stream and plays the first legal move. Seat B is the bot."""

    def __init__(self, table: waves.Seated, link: Http, stream: Inbox) -> None:
        self._table, self._link, self._stream = table, link, stream
        self._snapshot: Any = None

    async def get_an_answer(self) -> tuple[float, float]:
        """Plays until it is the bot's turn. Gives the seconds that the last move took, and then the bot's."""
        while self._snapshot is None or self._snapshot["active"] == "B":
            await self._see()
        while self._snapshot["active"] != "B":
            await asyncio.sleep(_THINKING_SECONDS)
            sent = time.perf_counter()
            await self._link.exchange(self._table.post(self._snapshot["legal_moves"][0]))
            answered = time.perf_counter()
            await self._see("client")
        return answered - sent, max(0.0, await self._see("bot") - answered)

    async def _see(self, by: str | None = None) -> float:
        arrived, data = await self._stream.take()
        self._snapshot = orjson.loads(data)
        if by not in (None, self._snapshot["last"]["by"]):
            raise Failed(f"version {self._snapshot['version']} was not the {by}'s")
        return arrived
