"""Every game that the service plays."""

from typing import Any

from cardtable.games.game import Game
from cardtable.games.skipbo import SkipBo
from cardtable.games.uno import Uno

GAMES: dict[str, Game[Any]] = {game.id: game for game in (Uno(), SkipBo())}
