"""Reads a store of the DSH plugin that came before this program. The store is never changed."""

import gzip
import io
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from app.core import limits
from app.core.hosts.reading.parsing import replace_lone_surrogates
from app.core.hosts.values import iso_time
from app.core.records import BORROWED, PIN_FILE, Message, Pin, Role, Time
from app.core.store.brain import BrainFolder
from app.core.store.brain_files import decompress

INDEX_FILE = "packages/index.json"
PINS_FILE = "pins.json"
SETTINGS_FILE = "meta/brains.json"
PACK_SUFFIXES = (".json.zst", ".json.gz")

T = TypeVar("T")


class _Message(Struct):
    """A message in a pack file. The plugin gave messages no id."""

    time: Time
    role: Role
    text: str


class _Pack(Struct, rename="camel"):
    """The content of a pack file."""

    session_id: str
    messages: list[_Message]


class _IndexEntry(Struct):
    """What the index says about one pack."""

    # The time of the pack's last message.
    end: int = 0


class _Index(Struct):
    """The content of the index file."""

    packages: list[_IndexEntry] = []


class _Pin(Struct, rename="camel"):
    """A pin in the pins file."""

    id: str
    text: str
    created_at: str
    tags: list[str] = []


class _Pins(Struct):
    """The content of the pins file."""

    pins: list[_Pin] = []


class _Brain(Struct):
    """A store that the plugin knew, and the folder that it is in."""

    id: str
    root: str


class WorkspaceChoices(Struct, rename="camel"):
    """What the user chose in the plugin for one workspace."""

    # The ids of the brain that the workspace wrote to, and of those that were linked to it.
    active_id: str | None = None
    linked: list[str] = []
    enabled: bool = True
    private: bool = False

    @property
    def is_muted(self) -> bool:
        return self.private or not self.enabled


class PluginSettings(Struct):
    """The content of the settings file."""

    brains: list[_Brain] = []
    # By the workspace's path, which may not be canonical.
    workspaces: dict[str, WorkspaceChoices] = {}


class SessionMessages(NamedTuple):
    """The messages of one pack, and the session that they belong to."""

    session: str
    messages: list[Message]


class PluginStore:
    """One store of the plugin. Its methods treat a missing file as empty, and raise `ValueError` for a damaged one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder = BrainFolder(path)

    def pack_files(self) -> list[str]:
        """Return the paths of the pack files within the store, by day and then by name."""
        days = sorted(day_folder.name for day_folder in (self.path / "packages").glob("*"))
        names = []
        for day in days:
            names += sorted(self._folder.names_in(f"packages/{day}"))
        return [name for name in names if name.endswith(PACK_SUFFIXES)]

    def messages(self, name: str) -> SessionMessages:
        """Read a pack file. Each message gets a borrowed id, made of its time, its role and a running number."""
        pack = self._read(name, _Pack)
        if not pack:
            return SessionMessages(session="", messages=[])
        occurrences = Counter[str]()
        messages = []
        for message in pack.messages:
            id_prefix = f"{BORROWED}{message.time}-{message.role}"
            occurrences[id_prefix] += 1
            message_id = f"{id_prefix}-{occurrences[id_prefix]}"
            messages.append(Message(message_id, message.role, message.time, message.text))
        return SessionMessages(pack.session_id, messages)

    def pins(self) -> list[Pin]:
        content = self._read(PINS_FILE, _Pins) or _Pins()
        pins = [Pin(id=pin.id, time=iso_time(pin.created_at), text=pin.text, tags=pin.tags) for pin in content.pins]
        # A pin's id becomes part of a file name.
        if not all(PIN_FILE.fullmatch(pin.file) for pin in pins):
            raise ValueError("a pin's id is not of the plugin's form")
        return pins

    def settings(self) -> PluginSettings:
        return self._read(SETTINGS_FILE, PluginSettings) or PluginSettings()

    def last_time(self) -> int:
        """Return the time of the latest message in the store, or 0 if there is none."""
        index = self._read(INDEX_FILE, _Index) or _Index()
        return max((entry.end for entry in index.packages), default=0)

    def _read(self, name: str, content_type: type[T]) -> T | None:
        """Decode a JSON file that may be compressed. Return None if it is missing."""
        data = self._folder.read(name)
        if data is None:
            return None
        try:
            if name.endswith(".gz"):
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.BRAIN_FILE_BYTES)
            elif name.endswith(".zst"):
                data = decompress(data)
            text = replace_lone_surrogates(data).decode("utf-8-sig")
            return msgspec.json.decode(text, type=content_type)
        except (OSError, EOFError, zlib.error, RecursionError) as error:
            raise ValueError(str(error)) from None
