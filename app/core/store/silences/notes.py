"""The notes, in the decisions folder, that tell talk inside a silence from talk outside it without a clock.

A `StartNote` lists the talk that was not stored yet when a silence began. An `EndNote` lists the sessions whose talk in
the silence is named by a tombstone. Only a log that neither accounts for is judged by its dates.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from app.core.hosts.base import LogHeader
from app.core.store.brain import BrainFolder
from app.core.store.brain_files import decode, encode
from app.core.store.workspaces import Silence, Workspace
from app.core.system import files
from app.core.system.versioned import Versioned

_FOLDER = "silences"
NOTE_FILE = re.compile(r"silences/(start|end)-[0-9A-Za-z]+-[0-9a-f]{16}\.json\.zst")


class Coverage(Struct):
    """Where logs were looked for. A path in the home folder starts with "~", so that it holds on another machine."""

    # By host, the folders and files that were searched.
    places: dict[str, list[str]] = {}
    # The folders and files in those that could not be read.
    unread: list[str] = []


class StartNote(Versioned, kw_only=True):
    """What a workspace's logs held when its silence began. It is removed when the silence ends."""

    workspace: str
    # The keys of the events that were not stored yet, and of the last stored event of each log.
    ids: list[str] = []
    coverage: Coverage = field(default_factory=Coverage)


class EndNote(Versioned, kw_only=True):
    """The sessions to which the times of an ended silence do not apply."""

    # The end of the silence.
    end: int
    # The `session_key` of each session that was read when the silence ended, or that began later.
    sessions: list[str] = []
    # Empty in a note that only adds sessions which began later.
    coverage: Coverage = field(default_factory=Coverage)


Note = TypeVar("Note", StartNote, EndNote)


def session_key(host: str, header: LogHeader) -> str:
    """The name of a session, or of the part of it that took place after a move to another folder."""
    folder = header.cwd if header.moved else ""
    return f"{host}/{header.session}/{folder}"


def decode_note(name: str, data: bytes) -> StartNote | EndNote:
    """The note in the file `name`. Raises `NewerFormat`, or `ValueError` if the file is damaged."""
    if name.startswith(f"{_FOLDER}/start-"):
        return decode(name, data, StartNote)
    return decode(name, data, EndNote)


class SilenceNotes:
    """The notes of all workspaces. Each file is written once and named by its content, so no lock is needed."""

    def __init__(self, folder: BrainFolder) -> None:
        self._folder = folder
        # The sessions of the end notes that have been read, by file name.
        self._sessions: dict[str, frozenset[str]] = {}

    def keep(self, note: StartNote | EndNote) -> None:
        """Store a note durably."""
        subject = f"start-{note.workspace}" if isinstance(note, StartNote) else f"end-{note.end}"
        digest = hashlib.blake2b(msgspec.json.encode(note), digest_size=8).hexdigest()
        name = f"{_FOLDER}/{subject}-{digest}.json.zst"
        if NOTE_FILE.fullmatch(name):  # A backup may hold a note with any id.
            files.make_private_folder(self._folder.path)
            self._folder.write(name, encode(name, note))

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The name and content of each note that is not damaged."""
        for name in self._names(""):
            data = self._folder.read(name)
            with suppress(ValueError):
                if data is not None and decode_note(name, data):
                    yield name, data

    def of_start(self, workspace: Workspace) -> list[StartNote]:
        return self._load(self._start_names(workspace), StartNote)

    def remove_start(self, workspace: Workspace) -> None:
        for name in self._start_names(workspace):
            self._folder.remove(name)

    def of_end(self, silence: Silence) -> list[EndNote]:
        return self._load(self._names(f"end-{silence.end}-"), EndNote)

    def for_session(self, workspace: Workspace, host: str, header: LogHeader) -> Workspace:
        """The workspace with only those of its silences that must be applied to this session by their times."""
        if not workspace.silences:
            return workspace
        key = session_key(host, header)
        names = self._names("end-")

        def is_exempt(end: int) -> bool:
            own_names = [name for name in names if name.startswith(f"{_FOLDER}/end-{end}-")]
            if not own_names:  # No tombstone may name its events, which a later fork can hold too.
                return False
            return header.started > end or any(key in self._sessions_in(name) for name in own_names)

        silences = [silence for silence in workspace.silences if silence.end is None or not is_exempt(silence.end)]
        return replace(workspace, silences=silences)

    def _sessions_in(self, name: str) -> frozenset[str]:
        if name not in self._sessions:
            self._sessions[name] = frozenset(key for note in self._load([name], EndNote) for key in note.sessions)
        return self._sessions[name]

    def _start_names(self, workspace: Workspace) -> list[str]:
        return [name for id in workspace.ids for name in self._names(f"start-{id}-")]

    def _names(self, prefix: str) -> list[str]:
        names = self._folder.names_in(_FOLDER)
        return sorted(name for name in names if name.startswith(f"{_FOLDER}/{prefix}") and NOTE_FILE.fullmatch(name))

    def _load(self, names: list[str], kind: type[Note]) -> list[Note]:
        """A damaged note counts as missing, which hides more talk and never less."""
        notes = []
        for name in names:
            data = self._folder.read(name)
            with suppress(ValueError):
                if data is not None:
                    notes.append(decode(name, data, kind))
        return notes
