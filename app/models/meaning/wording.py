"""The texts about the model that several places of the window share."""

from typing import NamedTuple

from app.core.i18n import _
from app.models.meaning.state import MeaningState

BYTES_IN_MEGABYTE = 1_000_000


class Activity(NamedTuple):
    """Work on the model that is going on."""

    name: str
    # None if there is no telling how far it is.
    percent: int | None = None


def megabytes_text(size: int) -> str:
    return f"{round(size / BYTES_IN_MEGABYTE)} MB"


def current_activity(meaning: MeaningState) -> Activity | None:
    if download := meaning.installer.download:
        return Activity(_("Downloading the model"), download.done * 100 // download.total)
    if meaning.phase == "installing":
        return Activity(_("Installing the model"))
    if meaning.phase == "embedding" and meaning.status:
        return Activity(_("Indexing by meaning"), meaning.status.embedded * 100 // meaning.status.total)
    return None
