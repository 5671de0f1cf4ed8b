"""The demo's notes."""

from collections.abc import Sequence

from msgspec import Struct

from app.core.memory import Memory
from app.core.store.workspaces import Workspace


class DemoNote(Struct, rename="camel"):
    title: str
    priority: str
    ttl: str
    text: str
    days_ago: int
    uses: list[int] = []


def plant(memory: Memory, workspace: Workspace, notes: Sequence[DemoNote]) -> None:
    """Opt the workspace in, and give it these notes with their history of use."""
