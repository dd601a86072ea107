"""Importing files into a local store, and finding the store that stands for a database of Python recall."""

import fcntl
import json
import os
import subprocess
import warnings
from pathlib import Path

from ._local import failure, program
from .schema import Imported

# This file in a store says that recall's database is in. Importing it again would bring back what was forgotten.
IMPORTED = "recall.imported"


def locate(path: str | os.PathLike[str] | None) -> tuple[Path | None, Path]:
    """The store's folder, unless it is the usual one, and where recall would have its database."""
    if path is None:
        chosen = os.environ.get("MEMLACE_PATH")
        return (Path(chosen).absolute(),) * 2 if chosen else (None, Path.home() / ".recall/default.db")
    given = Path(path).expanduser().resolve()
    beside = Path(f"{given}.memlace")
    return (beside if given.is_file() or beside.is_dir() else given), given


def import_file(store: Path, file: Path, *flags: str) -> Imported:
    """The command streams a file of any size, which one request cannot."""
    command = [program(), f"--path={store}", "--json", "import", *flags, "--", str(file.absolute())]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if not done.stdout:
        raise failure(done.stderr)
    report: Imported = json.loads(done.stdout)
    return report


def import_once(store: Path, database: Path) -> None:
    mark = store / IMPORTED
    if mark.exists() or not database.is_file():
        return
    with (store / "recall.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not mark.exists():
            errors = import_file(store, database)["errors"]
            mark.touch()
            if errors:
                warnings.warn(f"some rows of {database} were left out: {'; '.join(errors)}", stacklevel=3)
