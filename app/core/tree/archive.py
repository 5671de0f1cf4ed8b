"""A file in `memory/archive/`: front matter, then the note exactly as it stood."""

import re

import msgspec
from msgspec import Struct

from app.core.text.tags import choose_tags, one_line
from app.core.tree import places
from app.core.tree.sections import BOM, Section

EXTRACT_CHARS = 160
_ID = re.compile(r"note-[0-9a-f]{12}")
_LAYOUT = re.compile(r"---\r?\n(.*?)\r?\n---\r?\n(.*)", re.DOTALL)


class ArchivedNote(Struct):
    id: str
    file: str
    """The file that it left."""
    after: str
    """What it followed there: a note's id, a `#` heading's digest, or `start`."""
    archived: str = ""
    extract: str = ""
    keywords: list[str] = []
    text: str = ""

    @property
    def name(self) -> str:
        return name_of(self.id)

    def describe(self, section: Section) -> None:
        self.extract = one_line(section.body or section.title, EXTRACT_CHARS)
        self.keywords = choose_tags(section.title, [section.body], [])


def name_of(id: str) -> str:
    return f"{places.ARCHIVE}/{id}.md"


def is_ours(name: str) -> bool:
    return bool(_ID.fullmatch(name.rpartition("/")[2].removesuffix(".md")))


def encode(entry: ArchivedNote) -> str:
    """Each value is JSON, which YAML readers take too."""
    fields = msgspec.structs.asdict(entry)
    lines = [f"{name}: {msgspec.json.encode(value).decode()}\n" for name, value in fields.items() if name != "text"]
    return f"---\n{''.join(lines)}---\n{entry.text}"


def decode(name: str, text: str) -> ArchivedNote:
    """Raises `ValueError` for damage."""
    if not (parts := _LAYOUT.fullmatch(text.removeprefix(BOM))):
        raise ValueError("no front matter")
    pairs = (line.partition(":") for line in parts[1].split("\n"))
    entry = msgspec.convert(
        {key: msgspec.json.decode(value) for key, _colon, value in pairs} | {"text": parts[2]}, ArchivedNote
    )
    if entry.name != name or not places.NOTE_FILE.fullmatch(entry.file):
        raise ValueError("wrong id or file")
    return entry
