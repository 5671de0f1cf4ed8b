"""The store of the DSH plugin that came before this program. It is read and never changed."""

import gzip
import io
import zlib
from collections import Counter
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from app.core import limits
from app.core.hosts.base import iso_time
from app.core.hosts.reader import without_half_characters
from app.core.records import BORROWED, PIN_FILE, Message, Pin, Role, Time
from app.core.store.brain import BrainFolder, decompress

INDEX = "packages/index.json"
PINS = "pins.json"
SETTINGS = "meta/brains.json"
T = TypeVar("T")


class _Message(Struct):
    time: Time
    role: Role
    text: str


class _Pack(Struct, rename="camel"):
    session_id: str
    messages: list[_Message]


class _Listed(Struct):
    end: int = 0


class _Index(Struct):
    packages: list[_Listed] = []


class _Pin(Struct, rename="camel"):
    id: str
    text: str
    created_at: str
    tags: list[str] = []


class _Pins(Struct):
    pins: list[_Pin] = []


class _Brain(Struct):
    id: str
    root: str


class Choices(Struct, rename="camel"):
    active_id: str | None = None
    linked: list[str] = []
    enabled: bool = True
    private: bool = False


class PluginSettings(Struct):
    brains: list[_Brain] = []
    workspaces: dict[str, Choices] = {}


class PluginStore:
    """Each method raises `ValueError` for a damaged file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._folder = BrainFolder(path)

    def pack_files(self) -> list[str]:
        days = sorted(day.name for day in (self.path / "packages").glob("*"))
        names = (name for day in days for name in sorted(self._folder.names_in(f"packages/{day}")))
        return [name for name in names if name.endswith((".json.zst", ".json.gz"))]

    def messages(self, name: str) -> tuple[str, list[Message]]:
        """A pack's session and messages."""
        pack = self._read(name, _Pack)
        repeats = Counter[str]()
        messages = []
        for message in pack.messages if pack else ():
            id = f"{BORROWED}{message.time}-{message.role}"
            repeats[id] += 1
            messages.append(Message(f"{id}-{repeats[id]}", message.role, message.time, message.text))
        return pack.session_id if pack else "", messages

    def pins(self) -> list[Pin]:
        listed = (self._read(PINS, _Pins) or _Pins()).pins
        pins = [Pin(id=pin.id, time=iso_time(pin.created_at), text=pin.text, tags=pin.tags) for pin in listed]
        if not all(PIN_FILE.fullmatch(pin.file) for pin in pins):
            raise ValueError("a pin's id is not of the plugin's form")
        return pins

    def settings(self) -> PluginSettings:
        return self._read(SETTINGS, PluginSettings) or PluginSettings()

    def last_time(self) -> int:
        return max((pack.end for pack in (self._read(INDEX, _Index) or _Index()).packages), default=0)

    def _read(self, name: str, kind: type[T]) -> T | None:
        if (data := self._folder.read(name)) is None:
            return None
        try:
            if name.endswith(".gz"):
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.BRAIN_FILE_BYTES)
            elif name.endswith(".zst"):
                data = decompress(data)
            return msgspec.json.decode(without_half_characters(data).decode("utf-8-sig"), type=kind)
        except (OSError, EOFError, zlib.error, RecursionError) as error:
            raise ValueError(str(error)) from None
