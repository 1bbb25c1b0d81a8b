"""What one run of the benchmark shares among its sections."""

import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
TABLES = 64
SEATS = 4
API_KEY = "benchmark"
PATIENCE_SECONDS = 120


class Failed(Exception):
    """A figure would be wrong, so there is none."""


class Skipped(Exception):
    """This machine lacks what a section needs."""


class Run(NamedTuple):
    folder: Path
    server_core: int
    quick: bool
    most_rounds: int = 3

    @property
    def rounds(self) -> int:
        return 2 if self.quick else self.most_rounds

    @property
    def sample_seconds(self) -> float:
        return 0.2 if self.quick else 1.0

    @property
    def moves_a_table(self) -> int:
        return 10 if self.quick else 60  # About one round of UNO.

    @property
    def fewer_moves(self) -> int:
        """For the slower kinds of move, and whatever they are compared with."""
        return self.moves_a_table // 2

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def new_database(self) -> str:
        return str(self.new_folder() / "cardtable.db")
