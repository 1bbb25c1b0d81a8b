"""Stacking, seven-zero and jump-in, alone and together."""

import pytest

from tests.games.driver import Driver, cards, labels, uno


@pytest.mark.parametrize(
    ("stacking", "first", "answers"),
    [
        ("same", "Red Draw Two", ["blue-draw-two-1"]),
        ("same", "Wild Draw Four", ["wild-draw-four-2"]),
        ("up", "Red Draw Two", ["blue-draw-two-1", "wild-draw-four-2"]),
        ("up", "Wild Draw Four", ["wild-draw-four-2"]),
    ],
)
def test_what_answers_a_penalty(stacking, first, answers):
    hands = {"A": "Red +2, +4, Green 1", "B": "Blue +2, +4, Wild, Red 1, Blue 1, Red Skip"}
    table = uno(**hands, top="Yellow +2", stacking=stacking)
    table.play(first, color="blue")
    assert table.legal == [*(f"B play {card}" for card in answers), "B draw"]


def test_stacked_penalties_add_up_and_are_taken_whole():
    table = uno(A="Red +2, Red 1, Red 2", B="Blue +2, Red 3", C="+4, Blue 9, Blue 8", stacking="up")
    table.play("Red +2")
    assert table.events == "CardPlayed PenaltyRaised TurnStarted"
    table.play("Blue +2")
    table.play("+4", color="yellow")
    assert table.pending == {"type": "penalty", "seat": "A", "count": 8, "challengeable": False}
    assert table.refusal("pass") == "MoveNotAvailable"
    table.move("draw")
    assert (table.sizes, table.active, table.pending) == ([10, 1, 2], "B", None)


def test_a_taken_penalty_is_not_passed_on():
    table = uno(A="Red +2, Red 1, Red 2", B="Blue 1", C="Blue +2, Blue 8, Blue 9", stacking="same")
    table.play("Red +2")
    table.move("draw")
    table.play("Blue +2")
    assert table.pending["count"] == 2


def test_a_last_card_that_answers_makes_the_next_seat_draw_it_all():
    table = uno(A="Red +2, Green +2, Red 1", B="Blue +2", stacking="same")
    table.play("Red +2")
    table.play("Blue +2")
    assert (table.winner, table.sizes, table.pending, table.scores) == ("B", [6, 0], None, [0, 31])


def test_a_seven_swaps_hands_with_its_target_and_exposes_no_one():
    table = uno(A="Red 7, Blue 1", B="Blue 2, Blue 3", C="Blue 4", seven_zero=True)
    assert table.legal == ["A play red-7-1 B", "A play red-7-1 C", "A draw"]
    table.play("Red 7", target="C", uno=True)
    assert (table.hand("A"), table.hand("C"), table.exposed, table.active) == ("Blue 4", "Blue 1", None, "B")
    assert table.events == "CardPlayed HandsMoved TurnStarted"
    assert table.event("HandsMoved")["to"] == {"A": "C", "C": "A"}


def test_a_seven_needs_another_seat_even_when_there_is_only_one():
    table = uno(A="Red 7, Blue 1", B="Blue 2", seven_zero=True)
    assert table.refusal("play", "Red 7") == table.refusal("play", "Red 7", target="A") == "TargetRequired"
    assert table.refusal("play", "Red 7", target="C") == "InvalidRequest"


@pytest.mark.parametrize(("direction", "hands"), [(1, "Blue 3/Blue 1/Blue 2"), (-1, "Blue 2/Blue 3/Blue 1")])
def test_a_zero_passes_hands_in_the_direction_of_play(direction, hands):
    table = uno(A="Red 0, Blue 1", B="Blue 2", C="Blue 3", direction=direction, seven_zero=True)
    table.play("Red 0")
    assert ("/".join(map(table.hand, "ABC")), table.exposed) == (hands, None)


@pytest.mark.parametrize("card", ["Red 7", "Red 0"])
def test_a_last_seven_or_zero_moves_no_hands(card):
    table = uno(A=card, B="Blue 2", seven_zero=True)
    table.play(card)
    assert (table.winner, table.events) == ("A", "CardPlayed RoundWon")


def test_only_the_top_cards_twin_jumps_in_and_play_goes_on_from_there():
    table = uno(A="Red 1", B="Red 2", C="Red 5, Blue 5, Red 6, Wild", D="Red 3", jump_in=True)
    assert table.legal == ["A play red-1-1", "A draw", "C play red-5-1"]
    for card in ("Blue 5", "Red 6", "Wild", "Red 9"):
        assert table.refusal("play", card, seat="C") == "NotYourTurn"
    table.play("Red 5", seat="C")
    assert table.active == "D"


def test_no_one_jumps_in_without_the_rule_or_on_a_wild_card():
    assert uno(A="Red 1", B="Red 5").refusal("play", "Red 5", seat="B") == "NotYourTurn"
    table = uno(A="Red 1", B="Wild", top="Wild", color="red", jump_in=True)
    assert table.refusal("play", "Wild", seat="B", color="red") == "NotYourTurn"


@pytest.mark.parametrize(
    ("move", "fields"), [("draw", {}), ("play", {"card": "Wild"}), ("play", {"card": "Red +2"})]
)
def test_no_one_jumps_in_while_something_is_pending(move, fields):
    hands = {"A": "Red +2, Wild, Red 1", "B": "Red 2", "C": "Red +2"}
    table = uno(**hands, top="Red +2", supply="Red 9", jump_in=True, stacking="same")
    table.move(move, **fields)
    assert table.refusal("play", "Red +2", seat="C") == "NotYourTurn"


def test_both_cards_of_a_jump_have_their_effect():
    table = uno(A="Red +2, Red 1, Red 2", B="Red +2", C="Blue 1", D="Blue 2", jump_in=True)
    table.play("Red +2")
    table.play("Red +2", seat="B")
    assert (table.sizes, table.active) == ([2, 2, 3, 1], "D")


def test_a_seat_may_jump_in_on_its_own_card_and_be_exposed_or_win():
    table = uno(A="Red 1, Red 1, Red 1", B="Red 2", jump_in=True)
    table.play("Red 1")
    table.play("Red 1", seat="A")
    assert table.exposed == "A"
    table.play("Red 1", seat="A")
    assert table.winner == "A"


def test_a_seven_that_jumps_in_needs_its_target():
    table = uno(A="Blue 1", B="Red 7, Blue 2", top="Red 7", jump_in=True, seven_zero=True)
    assert table.legal == ["A draw", "B play red-7-1 A"]
    assert table.refusal("play", "Red 7", seat="B") == "TargetRequired"


@pytest.mark.parametrize(
    ("rest", "top", "supply"),
    [
        ("Blue Skip, Wild, Green 5, Green 2", "Green 5", "Green 2, Blue Skip, Wild"),
        ("Wild Draw Four, Blue Skip, Wild", "Blue Skip", "Wild, Wild Draw Four"),
    ],
)
def test_only_a_number_opens_if_there_is_one(rest, top, supply):
    table = Driver("uno", seats=2, rules={"hand_size": 1, "opening": "number"}, deck=cards(f"r1, r2, {rest}"))
    assert (labels(table.discard), labels(table.supply)) == (top, supply)


def test_a_last_card_must_be_a_number_also_as_an_answer_or_a_jump_in():
    hands = {"A": "Red Draw Two, Red 1, Red 2", "B": "Blue Draw Two", "C": "Red Draw Two"}
    table = uno(**hands, last_card="number", stacking="same", jump_in=True, must_play=True)
    table.play("Red Draw Two")
    assert (table.refusal("play", "Blue Draw Two"), table.legal) == ("LastCardMustBeNumber", ["B draw"])
    table.move("draw")
    assert (table.refusal("play", "Red Draw Two"), table.legal) == ("LastCardMustBeNumber", ["C draw"])
    twin = uno(A="Red 1", B="Red Skip", top="Red Skip", last_card="number", jump_in=True)
    assert twin.refusal("play", "Red Skip", seat="B") == "LastCardMustBeNumber"
    assert (
        uno(A="Blue Skip", B="Red 1", last_card="number").refusal("play", "Blue Skip") == "CardDoesNotMatch"
    )
