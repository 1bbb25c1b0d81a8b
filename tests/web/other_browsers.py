"""A round of each game in Firefox and in WebKit. `make browsers` runs this file; `make test` does not."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from tests.support.needs import wait_for
from tests.support.servers import http_client
from tests.web.play_page import create

NOTE_ERRORS = """() => {
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
}"""
OUT_OF_VIEW = """(selector) => [...document.querySelectorAll(selector)].filter((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return !(right > left && left > -1 && top > -1 && right < innerWidth + 1 && bottom < innerHeight + 1);
}).map((element) => element.ariaLabel ?? element.className)"""
# In order of preference. Each press either makes a move or leads to one earlier in this list.
PRESSES = [
    ".option",
    ".pile.inviting",
    ".ending",
    ".dock .playable",
    ".supply.playable",
    ".pass",
    ".hand button",
]


def program(name, package):
    return shutil.which(name) or pytest.fail(f"{name} is not installed: Debian has it in {package}")


class Firefox:
    """The system's own build, which Playwright drives over WebDriver BiDi."""

    def __init__(self, page):
        self.open = page.goto
        self.run = page.evaluate
        self.click = page.click

    @classmethod
    @contextmanager
    def started(cls):
        path = program("firefox-esr", "firefox-esr")
        with (
            sync_playwright() as playwright,
            playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser,
        ):
            yield cls(browser.new_page(viewport={"width": 390, "height": 664}))


class WebKit:
    """WebKitGTK, over classic WebDriver."""

    def __init__(self, client):
        self.client = client
        self.path = "/session"
        self.path += "/" + self._post("", capabilities={})["sessionId"]
        self._post("/window/rect", width=390, height=720)

    def _post(self, command, **body):
        answer = self.client.post(self.path + command, json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def open(self, url):
        self._post("/url", url=url)

    def run(self, function, argument=None):
        return self._post("/execute/sync", script=f"return ({function})(arguments[0])", args=[argument])

    def click(self, selector):
        [element] = self._post("/element", using="css selector", value=selector).values()
        self._post(f"/element/{element}/click")

    @classmethod
    @contextmanager
    def started(cls):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        command = [program("WebKitWebDriver", "webkit2gtk-driver"), f"--port={port}"]
        with subprocess.Popen(command) as driver, http_client(f"http://127.0.0.1:{port}") as client:
            try:
                wait_for(lambda: answers(client), "WebKitWebDriver to start")
                browser = cls(client)
                yield browser
                client.delete(browser.path)
            finally:
                driver.terminate()


def answers(client):
    try:
        return client.get("/status").is_success
    except httpx.ConnectError:
        return False


@pytest.fixture(scope="module", params=[Firefox, WebKit])
def engine(request):
    with request.param.started() as browser:
        yield browser


def shows(engine, selector):
    return engine.run("(selector) => document.querySelector(selector) !== null", selector)


@pytest.mark.parametrize(
    "setup",
    [
        {"preset": "uno-quick", "seed": "12"},
        {"preset": "skipbo", "rules": {"stock_size": 3}, "seed": "11"},
    ],
    ids=["uno", "skipbo"],
)
def test_a_guest_joins_and_plays_a_round_on_a_small_screen(engine, http, setup):
    seats = [{"vacant": True}, *({"bot": "smart", "name": f"Bot {number}"} for number in range(1, 6))]
    table = create(http.base_url, seats=seats, bot_delay=0, **setup)
    engine.open("about:blank")
    engine.open(f"{http.base_url}/#table={table['id']}&invite={table['tokens']['invite']}")
    wait_for(lambda: shows(engine, "[name=player]"), "the form")
    engine.run(NOTE_ERRORS)
    engine.run("() => { document.querySelector('[name=player]').value = 'Ann'; }")
    engine.click("form:has([name=player]) button.primary")

    def my_turn_or_the_end(after):
        snapshot = http.get(f"/v1/tables/{table['id']}").json()
        is_due = snapshot["active"] == "A" or snapshot["status"] == "finished"
        drawn = f".board[data-version='{snapshot['version']}'][aria-busy=false] :is(.my-turn, .result)"
        return snapshot["version"] > after and is_due and shows(engine, drawn) and snapshot

    snapshot, moves = wait_for(lambda: my_turn_or_the_end(-1), "the deal"), 0
    while snapshot["status"] == "playing":
        assert engine.run(OUT_OF_VIEW, ".plate, .middle .pile, .hand .card, .dock button") == []
        wait_for(lambda: engine.run("() => document.getAnimations().length === 0"), "the cards to settle")
        engine.click(next(press for press in PRESSES if shows(engine, press)))
        if shows(engine, ".skipbo-board[aria-busy=false] .inviting"):
            continue
        snapshot = wait_for(lambda seen=snapshot["version"]: my_turn_or_the_end(seen), "the next turn")
        moves += 1

    assert moves > 2
    assert "the game" in engine.run("() => document.querySelector('.result h2').textContent")
    assert engine.run("() => errors") == []
