import pytest

import cardtable

API_KEY = "open sesame"


def first_move(snapshot):
    return snapshot.legal_moves[0]


def refusal(call, *arguments, **options):
    with pytest.raises(cardtable.CardtableError) as caught:
        call(*arguments, **options)
    return caught.value
