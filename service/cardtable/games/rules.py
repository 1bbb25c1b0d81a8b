"""The rules that every game has."""

from typing import Annotated

from pydantic import AfterValidator, Field

from cardtable.games.immutable import frozen
from cardtable.input.fields import NUMBER, fault


def _check_teams(teams: int) -> int:
    if teams == 1:
        raise fault("One side has no one to play against: give 2 or more, or 0 for no partners.")
    return teams


TargetScore = Annotated[
    int, Field(ge=0, le=2000, description="The score that ends the game; 0 for one round."), NUMBER
]
_Teams = Annotated[
    int,
    Field(ge=0, le=5, description="The number of sides, to which the seats go in turn; 0 for no partners."),
    NUMBER,
    AfterValidator(_check_teams),
]


@frozen
class Rules:
    """The rules that every game has."""

    target_score: TargetScore = 0
    scoring: bool = True
    teams: _Teams = 0
