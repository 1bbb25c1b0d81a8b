"""The few types that everything else is written in."""

from typing import Literal, NamedTuple

Seat = str
Status = Literal["waiting", "playing", "round_over", "finished"]
Out = Literal["left", "eliminated", "finished"]


class Viewer(NamedTuple):
    """Who is looking: a seat, or a spectator. Open and finished tables show them everything."""

    seat: Seat | None = None
    sees_all: bool = False

    def sees(self, seat: Seat) -> bool:
        return self.sees_all or seat == self.seat
