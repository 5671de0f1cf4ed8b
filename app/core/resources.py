"""Where the files shipped with the program are."""

from importlib import import_module
from pathlib import Path


def resource(name: str) -> Path:
    """The path of a shipped file or folder, such as `locale`."""
    return Path(import_module("app.resources").__path__[0], name)
