"""What a page of someone else's meets in Chromium: its cache, CORS, and an EventSource."""

import pytest

from cardtable.runtime.limits import overloaded
from cardtable.runtime.queries import Queries
from tests.support.manual import code_blocks
from tests.support.tables import HttpTable, accepted


@pytest.fixture
def page(browser, http):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{http.base_url}/healthz")
        yield page


def test_one_browser_shows_no_viewer_the_hand_of_the_one_before(page, http):
    table = HttpTable.create(http, "uno", seats=2)
    read = "([url, headers]) => fetch(url, {headers}).then((answer) => answer.json())"
    for who in ("A", "B", None, "A"):
        assert page.evaluate(read, [table.url, table.headers(who)]) == table.see(who)


def test_another_origin_may_delete_a_seat(page, http):
    table = HttpTable.create(http, "uno", seats=[{}, {}, {"vacant": True}])
    page.goto(f"http://localhost:{http.base_url.port}/healthz")
    remove = "([url, headers]) => fetch(url, {method: 'DELETE', headers}).then((answer) => answer.status)"
    assert page.evaluate(remove, [f"{http.base_url}{table.url}/seats/B", table.headers("B")]) == 200


def test_the_manuals_stream_reopens_after_an_error_and_ends_with_its_token(page, http, monkeypatch):
    table = HttpTable.create(http, "uno", seats=2)
    stream, opened = Queries.stream, []

    async def at_a_restart(queries, call, after):
        """The first stream ends after one message, and the second is refused."""
        opened.append(after)
        if len(opened) == 2:
            raise overloaded("streams")
        messages = await stream(queries, call, after)

        async def only_the_first():
            yield await anext(messages)
            await messages.aclose()

        return only_the_first() if len(opened) == 1 else messages

    monkeypatch.setattr(Queries, "stream", at_a_restart)
    [snippet] = code_blocks("typescript.md", "js")
    page.evaluate(
        f"""([id, token]) => {{
          window.seen = [];
          const draw = (snapshot) => seen.push(snapshot.version);
          window.EventSource = class extends EventSource {{
            constructor(url) {{ window.latest = super(url); }}
          }};
          {snippet}
        }}""",
        [table.id, table.tokens["A"]],
    )
    page.wait_for_function("seen.length")
    for name in ("Al", "Ann"):
        accepted(table.patch("A", {"name": name}, "A"))
    page.wait_for_function("seen.length == 3")
    accepted(table.patch("A", {"vacant": True}, "host"))
    page.wait_for_function("latest.readyState == EventSource.CLOSED")
    page.wait_for_timeout(1200)
    assert (page.evaluate("seen"), opened) == ([0, 1, 2], [None, 0, 0])
