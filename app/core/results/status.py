"""Results that describe workspaces, their brains, and the progress of recording."""

from datetime import datetime

from app.core.errors import Problem
from app.core.results.base import Result
from app.core.results.content import CheckpointInfo


class WorkspaceStatus(Result):
    """A workspace's links, and how much its brain holds."""

    display_only = ("ids", "former_paths")

    path: str
    name: str
    muted: bool
    # The workspaces whose brains this one reads, itself included while it has its own link.
    brains: list[str]
    sessions: int
    packs: int
    messages: int
    pins: int
    bytes: int
    # Where its brain is.
    folder: str
    last_active: datetime | None
    # Brains that the old plugin let it read. Linking or unlinking one answers the offer.
    offered_links: list[str] = []
    # Its id, and those of the workspaces that were joined to it. Unlike its path, they outlast a rename.
    ids: list[str] = []
    former_paths: list[str] = []


class LinkedBrain(Result):
    """A brain that a workspace reads."""

    path: str
    # Whether it is that workspace's own brain.
    own: bool
    muted: bool
    packs: int


class LinkedBrains(Result):
    """The brains that one workspace reads."""

    display_only = ("path",)

    path: str
    brains: list[LinkedBrain]
    offered_links: list[str]


class BrainCondition(Result):
    """What the Brains page shows about one brain besides its status."""

    path: str
    keeps_raw_archive: bool
    # Its folder is gone, so its safety copy is in use.
    has_vanished: bool
    # It came with git or with a copy of the folder, and the person has not accepted it.
    awaits_trust: bool
    # Git or another machine has it too, so it stays inside its workspace until the person decides.
    awaits_move: bool
    in_data_folder: bool


class WorkspaceName(Result):
    """A workspace as a menu shows it."""

    path: str
    name: str


class Status(Result):
    """The state of the workspaces, and what needs attention."""

    workspaces: list[WorkspaceStatus]
    problems: list[Problem]
    # Whether the person has agreed to recording.
    recording: bool


class FoundWorkspace(Result):
    """A workspace seen in the logs, before anything is written."""

    path: str
    name: str
    # Where its brain is or will be.
    folder: str
    hosts: list[str]
    sessions: int
    skipped: bool


class Progress(Result):
    """How far a long operation has come, in bytes of logs and packs."""

    done: int
    total: int


class SyncReport(Result):
    """What a sync has stored."""

    display_only = ("changed", "checkpoints", "filled_in")
    optional = ("indexing",)

    sessions: int = 0
    messages: int = 0
    problems: list[Problem] = []
    # Time ran out before everything was stored.
    indexing: bool = False
    # The paths of the workspaces whose memory changed.
    changed: set[str] = set()
    # Set only by the `follow` operation: the checkpoints that were just stored, by any process.
    checkpoints: list[CheckpointInfo] = []
    # From an import only: the actions and checkpoints that were added to messages which were stored already.
    filled_in: int = 0


class OldSecret(Result):
    """A stored line that the present redaction rules would change."""

    brain: str
    package_id: str
    # The line as it would be afterwards.
    text: str


class OldSecrets(Result):
    """A list of stored lines that the present redaction rules would change."""

    secrets: list[OldSecret]
