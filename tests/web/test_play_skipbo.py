"""The Skip-Bo table: what fits on a screen, and presses that must not end a turn."""

from tests.web.drawn_table import SMALL, Table, guide_of, in_view_together
from tests.web.play_page import DESKTOP, expect, profiles, visitor

__all__ = ["profiles", "visitor"]

PILES = [[3, 5, 6, 7], [12, 11, 10, 9, 8, 8], [10, 10, 4, 2], [9, 9, 7, 8]]
WHOLE_TABLE = ".plate, .piles .pile, .builds .pile, .holdings .stock .pile, .hand .slot, .prompt"


def skipbo(seats="AB", hand=(1, 9, 12, 4, 8), rules=None, **position):
    """The building piles need 3, 2, 1 and 1."""
    laid = {
        "stocks": {seat: [7, 5, 5] for seat in seats},
        "hands": dict.fromkeys(seats, hand),
        "discards": dict.fromkeys(seats, PILES),
        "builds": [[2, 1], [1]],
    }
    return {"preset": "skipbo", "position": laid | position, "rules": rules or {}}


def test_six_seats_with_deep_piles_fit_a_phone_in_play_and_in_a_replay(visitor, http):
    ann = visitor(SMALL)
    table = Table(http, ann, turn_seconds=600, **skipbo("ABCDEF", hand=[1, 9], active="B"))
    table.play("B", "1", pile=2)
    for seat in "BCDEF":
        table.move(seat, "discard", card="9", pile=0)
    expect(ann.find(".recap")).to_contain_text("Ben built 1. Cy discarded 9.")
    in_view_together(ann, f"{WHOLE_TABLE}, .discards .pile, .recap .name")
    ann.press("9")
    in_view_together(ann, f"{WHOLE_TABLE}, .ending")

    table.close()
    ann.press("Step through")
    ann.reaches(0)
    in_view_together(ann, ".hand .slot, .builds .pile, .open-hand .card, .replay button")
    ann.press("Last step")
    ann.sees(".latest", "closed")
    ann.press("Step back")
    ann.sees(".latest", "Fay puts 9")
    ann.in_view(".seat:last-child .card:visible")


def test_pass_is_in_view_with_the_rest_of_six_seats(visitor, http):
    ann = visitor(SMALL)
    Table(http, ann, **skipbo("ABCDEF", hand=[]))
    expect(ann.button("Pass")).to_be_visible()
    in_view_together(ann, f"{WHOLE_TABLE}, .discards .pile, .pass")
    ann.press("Pass")
    ann.sees(".prompt", "Ben is playing")


def test_only_a_deliberate_press_ends_a_turn(visitor, http):
    ann = visitor(SMALL)
    table = Table(http, ann, **skipbo())
    ann.button("9").focus()
    for _ in range(6):
        ann.page.keyboard.down("Enter")
    ann.page.keyboard.up("Enter")
    expect(ann.button("9")).to_have_attribute("aria-pressed", "true")
    expect(ann.button("9")).to_be_focused()

    playable_top = ann.find(".discards .spread").first
    playable_top.locator(".card").last.click()
    expect(ann.find(".discards .chosen")).to_have_count(1)
    ann.find(".builds .inviting").click()
    ann.sees(".latest", "Ann plays 3 from the first discard pile")
    assert table.version == 1

    ann.press("9")
    expect(ann.find(".ending")).to_have_count(4)
    ann.find(".discards").get_by_role("img", name="Discard pile 4").click()
    ann.sees(".latest", "Ann puts 9 on the fourth discard pile.")


def test_a_card_that_does_not_fit_says_why_and_a_deep_pile_opens(visitor, http):
    ann = visitor(SMALL)
    Table(http, ann, **skipbo("ABC", discards={"A": PILES, "C": [[], [6, 5, 4, 3, 2, 1, 12]]}))
    ann.press("Stock: 7 on top of 3 cards")
    ann.sees("#notice", "The piles need 1, 2 or 3, not 7.")
    ann.press("12")
    ann.sees(".prompt", "The piles need 1, 2 or 3, not 12.")
    ann.page.keyboard.press("Escape")

    second_pile = ann.find(".sheet .opened").nth(1).locator(".dial")
    ann.press("Open discard pile 2")
    expect(second_pile).to_have_text(["12", "11", "10", "9", "8", "8"])
    ann.press("Close")
    ann.find(".seat").last.get_by_role("img", name="Discard pile 2").click()
    expect(second_pile).to_have_text(["6", "5", "4", "3", "2", "1", "12"])
    ann.in_view(".sheet .card")
    ann.check_access()


def test_stocks_stand_out_and_cards_grow_with_the_screen(visitor, http):
    ann = visitor(SMALL)
    Table(http, ann, **skipbo("ABCDEF"))
    ground = "pile => getComputedStyle(pile.parentElement).backgroundColor"
    stock, discards = (ann.find(".piles .pile").nth(at) for at in (0, 1))
    assert stock.evaluate(ground) != discards.evaluate(ground)

    widths = []
    for size in (DESKTOP, {"width": 2560, "height": 1440}):
        in_view_together(ann, f"{WHOLE_TABLE}, .discards .pile", size)
        widths.append(
            [ann.find(f"{part} .card").first.bounding_box()["width"] for part in (".hand", ".piles")]
        )
    assert all(large > 1.6 * small for small, large in zip(*widths, strict=True))


def test_a_skipbo_partners_stock_and_discards_are_played_on_a_phone(visitor, http):
    ann = visitor(SMALL)
    stocks = {seat: [7, 5] for seat in "ABDEF"} | {"C": [1, 5]}
    Table(http, ann, **skipbo("ABCDEF", rules={"teams": 2}, stocks=stocks))
    assert ann.find(".seat .tag").all_inner_texts() == ["Team 2", "Partner"] * 2 + ["Team 2"]
    assert "a partner\u2019s stock" in guide_of(ann)
    in_view_together(ann, f"{WHOLE_TABLE}, .tag")
    expect(ann.find(".seat:not(.partner) button.pile")).to_have_count(0)

    for version, pile in enumerate(["Cy\u2019s Stock: 1", "Eve\u2019s Discard pile 1: 3"], 1):
        ann.page.get_by_role("button", name=pile).click()
        ann.find(".builds .inviting").first.click()
        ann.reaches(version)
    expect(ann.page.get_by_role("button", name="Cy\u2019s Stock: 5 on top of 1 card")).to_be_visible()
    expect(ann.page.get_by_role("button", name="Eve\u2019s Discard pile 1: 5 over")).to_be_visible()
    ann.check_access()
