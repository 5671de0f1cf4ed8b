"""The result that describes search by meaning."""

from typing import Literal

from app.core.results.base import Result

ModelState = Literal["absent", "ready", "damaged"]


class MeaningStatus(Result):
    """The state of the model, and how far embedding has come."""

    state: ModelState
    # The model's name on the hub, and the address of the hub that it would be downloaded from.
    model: str
    source: str
    # Where it is or would be installed.
    folder: str
    download_bytes: int
    # What the model takes, or would take, on the disk.
    installed_bytes: int
    # How many of the stored messages, pins and notes are embedded, and how many there are.
    embedded: int
    total: int
    # Whether a process is embedding right now.
    running: bool
