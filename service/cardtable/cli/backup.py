"""`cardtable backup`."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from cardtable.cli.errors import Mistake, one_line
from cardtable.cli.options import Database, opened


def backup(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The SQLite file to write. It must not exist.")],
    database: Database = None,
) -> None:
    """Write the database, as it is at one moment, to a new SQLite file.

    It can run beside a server. The file holds every hidden card, so only its owner may read it.
    """
    from cardtable.settings import expand_home
    from cardtable.store.errors import CannotOpen, StorageError
    from cardtable.store.maintenance import write_backup

    target = expand_home(Path(file)).absolute()
    with opened(database, "read") as store:
        try:
            _check_target(file, target)
            # Written aside, so that the name never stands for half a backup.
            with TemporaryDirectory(prefix=".cardtable-backup-", dir=target.parent) as folder:
                draft = Path(folder) / "backup.db"
                write_backup(store, draft)
                _publish(draft, target)
        except (OSError, CannotOpen, StorageError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Mistake(f"The backup to {target} failed: {cause}.") from None
    print(one_line(f"Backed up {store.name} to {target} ({target.stat().st_size:,} bytes)."))


def _check_target(as_typed: str, target: Path) -> None:
    if "://" in as_typed:
        raise Mistake("FILE is the file to write. Name the database to back up with --database.")
    if target.is_dir() or as_typed.endswith(("/", os.sep)):
        raise Mistake(f"{target} is a folder: give a new file's path.")
    if not target.parent.is_dir():
        raise Mistake(f"The folder {target.parent} does not exist.")
    if os.path.lexists(target):
        raise Mistake(f"{target} exists already, and a backup never overwrites.")
    for journal in (f"{target}-wal", f"{target}-journal"):
        if os.path.lexists(journal):
            raise Mistake(f"{journal} is left from another database, and would spoil the backup.")


def _publish(draft: Path, target: Path) -> None:
    draft.chmod(0o600)
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    try:
        os.link(draft, target)  # Unlike a rename, this fails if the name has been taken meanwhile.
    except FileExistsError:
        raise
    except OSError:  # A file system without hard links.
        target.touch(0o600, exist_ok=False)
        draft.replace(target)
    if sys.platform != "win32":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
