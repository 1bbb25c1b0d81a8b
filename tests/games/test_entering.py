"""A seat enters an UNO game that has been dealt."""

from tests.games.driver import Driver, labels, uno

LATE = {"late_join": True, "hand_size": 2}


def test_a_late_seat_is_dealt_in_last_and_nothing_pending_changes():
    table = uno(A="Red 1", B="Wild Draw Four, Red 2", active="B", wild_draw_four="challenge", **LATE)
    table.play("Wild Draw Four", color="green")
    table.move("enter", name=" Cy ")
    assert (table.events, table.hand("C")) == ("SeatEntered CardsDealt", "Yellow 1, Yellow 2")
    assert table.seen_by("A")["last"]["events"][1]["cards"] is None
    assert (table.seats[2]["name"], table.pending["seat"], table.offender, table.exposed) == (
        "Cy",
        "A",
        "B",
        "B",
    )


def test_the_supply_is_refilled_for_it_or_it_is_refused():
    cards = {"A": "Red 1, Red 2, Red 3", "B": "Red 4", "top": "Red 5, Red 6", "supply": "Green 1", **LATE}
    assert uno(**cards, refill=False).refusal("enter") == "TableFull"
    table = uno(**cards)
    table.move("enter")
    assert (table.hand("C"), labels(table.discard)) == ("Green 1, Red 6", "Red 5")


def test_it_needs_the_rule_and_the_next_letter():
    assert Driver("uno").refusal("enter") == "MoveNotAvailable"
    assert Driver("skipbo").refusal("enter") == "InvalidRequest"
    table = Driver("uno", rules=LATE)
    assert [table.refusal("enter", seat=seat) for seat in "BF"] == ["TableFull", "InvalidRequest"]
    assert table.refusal("enter", name="x" * 65) == "InvalidRequest"


def test_no_seat_enters_unless_a_next_round_could_be_dealt():
    assert (
        Driver("uno", seats=2, rules=LATE, deck=["Red 1"] * 4 + ["Wild Draw Four", "Red 2", "Red 3"]).refusal(
            "enter"
        )
        == "TableFull"
    )


def come_and_go(table, times):
    for _ in range(times):
        table.move("enter")
        table.move("leave", seat=table.seats[-1]["id"])


def test_ten_seats_are_dealt_into_a_round_ten_are_in_play_and_none_comes_after_z():
    table = Driver("uno", seats=2, rules={"late_join": True, "hand_size": 1}, deck=["Red 1"] * 30)
    come_and_go(table, 8)
    assert "dealt into this round" in table.error("enter").detail
    table.play("Red 1")
    come_and_go(table, 7)
    for _ in range(8):
        table.move("enter")
    assert (table.sizes[-1], "are in play" in table.error("enter").detail) == (0, True)
    table.move("leave", seat="Y")
    come_and_go(table, 1)
    assert str(table.error("enter")) == "TableFull: No seat can enter after seat Z."


def test_where_points_count_against_a_seat_it_starts_with_the_highest_in_play():
    deck = ["Red 1", "Red 9", "Red 4", "Red 5", "Red 6", "Red 7"]
    for tally, scores in (("winner", [13, 0, 0, 0]), ("lowest", [0, 9, 4, 4]), ("elimination", [0, 9, 4, 4])):
        table = Driver("uno", seats=3, rules={"late_join": True, "hand_size": 1, "tally": tally}, deck=deck)
        table.play("Red 1")
        table.move("leave", seat="B")
        table.move("enter")
        table.move("next_round")
        assert (table.scores, table.sizes, table.dealer) == (scores, [1, 0, 1, 1], "D")
