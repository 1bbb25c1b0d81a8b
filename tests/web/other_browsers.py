"""A round of each game in Firefox and in WebKit. `make browsers` runs this file; `make test` does not."""

import pytest

from tests.support.needs import wait_for
from tests.web.drivers import firefox, webkit
from tests.web.play_page import create

NOTE_ERRORS = """() => {
    const note = (text) => { document.body.dataset.errors += text; };
    document.body.dataset.errors = "";
    window.addEventListener("error", (event) => note(event.message));
    window.addEventListener("unhandledrejection", (event) => note(event.reason));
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


@pytest.fixture(scope="module", params=[firefox, webkit], ids=["firefox", "webkit"])
def engine(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as browser:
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
        wait_for(lambda: engine.run("() => document.getAnimations().length === 0"), "the cards to settle")
        assert engine.run(OUT_OF_VIEW, ".plate, .middle .pile, .hand .card, .dock button") == []
        engine.click(next(press for press in PRESSES if shows(engine, press)))
        if shows(engine, ".skipbo-board[aria-busy=false] .inviting"):
            continue
        snapshot = wait_for(lambda seen=snapshot["version"]: my_turn_or_the_end(seen), "the next turn")
        moves += 1

    assert moves > 2
    assert "the game" in engine.run("() => document.querySelector('.result h2').textContent")
    assert engine.run("() => document.body.dataset.errors") == ""
