"""The id by which this machine's files are told from another's, in a brain that both write to."""

import os
from functools import cache
from pathlib import Path

from app.core.system import files
from app.core.system.locks import locked


@cache
def machine_id(data_folder: Path) -> str:
    """Return this machine's random id, which is created at first use."""
    path = data_folder / "machine-id"
    if not path.exists():
        with locked(data_folder / "machine-id.lock"):
            if not path.exists():
                files.write_atomically(path, os.urandom(6).hex().encode())
    text = path.read_text(encoding="ascii", errors="ignore")
    return "".join(character for character in text if character.isalnum())
