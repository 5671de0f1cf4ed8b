"""The format of a file in `memory/archive/`: front matter, followed by the note's exact text."""

import re

import msgspec
from msgspec import Struct

from app.core.text.tags import choose_tags, one_line
from app.core.tree import places
from app.core.tree.markdown.sections import BOM, Section

MAX_EXTRACT_CHARS = 160

_FILE_LAYOUT = re.compile(
    r"""
    ---\r?\n
    (?P<front_matter>.*?)\r?\n    # lines such as: file: "MEMORY.md"
    ---\r?\n
    (?P<text>.*)
    """,
    re.DOTALL | re.VERBOSE,
)


class ArchivedNote(Struct):
    """The content of an archive file. Every field but `text` is a key of its front matter."""

    id: str
    # The note file that the note was moved out of.
    file: str
    # What the note followed in that file: a note's id, a key for a `#` heading, or "start".
    after: str
    # The day on which the note was archived.
    archived: str = ""
    # The start of the note's text, on one line.
    extract: str = ""
    keywords: list[str] = []
    text: str = ""

    @property
    def archive_file(self) -> str:
        return file_name(self.id)

    def summarize(self, section: Section) -> None:
        """Fill in the extract and the keywords."""
        self.extract = one_line(section.body or section.title, MAX_EXTRACT_CHARS)
        self.keywords = choose_tags(section.title, [section.body], [])


def file_name(id: str) -> str:
    """Return the name of a note's archive file, relative to the workspace."""
    return f"{places.ARCHIVE_FOLDER}/{id}.md"


def archive_files(root: str) -> list[str]:
    """List the files in a workspace's archive that are named after a note's id. Any others are the user's own."""
    names = places.list_files(root, places.ARCHIVE_FOLDER, ".md")
    return [name for name in names if places.NOTE_ID.fullmatch(places.base_name(name, ".md"))]


def encode(note: ArchivedNote) -> str:
    """Return the text of the archive file. Each value is written as JSON, which is also valid YAML."""
    fields = msgspec.structs.asdict(note)
    del fields["text"]
    front_matter = "".join(f"{key}: {msgspec.json.encode(value).decode()}\n" for key, value in fields.items())
    return f"---\n{front_matter}---\n{note.text}"


def decode(name: str, text: str) -> ArchivedNote:
    """Parse the text of the archive file called `name`. Raises `ValueError` if it is damaged."""
    parts = _FILE_LAYOUT.fullmatch(text.removeprefix(BOM))
    if not parts:
        raise ValueError("no front matter")
    fields = {}
    for line in parts["front_matter"].split("\n"):
        key, _colon, value = line.partition(":")
        fields[key] = msgspec.json.decode(value)
    fields["text"] = parts["text"]
    note = msgspec.convert(fields, ArchivedNote)
    if note.archive_file != name or not places.NOTE_FILE.fullmatch(note.file):
        raise ValueError("wrong id or file")
    return note
