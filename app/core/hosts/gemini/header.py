"""Works out the session and the folder of a log of Gemini CLI. The log has only a hash of the folder's path."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

import msgspec

from app.core.hosts.asking import digest, fields_in
from app.core.hosts.base import LogHeader, UnreadableLog
from app.core.hosts.dialogue import first_records
from app.core.hosts.gemini.parts import texts_of
from app.core.hosts.gemini.schema import Metadata, Record, decode_metadata, decode_record
from app.core.hosts.reading.lines import BATCH_BYTES
from app.core.hosts.reading.rewritten import read_json
from app.core.hosts.values import iso_time
from app.core.system import files

# Gemini Code Assist gives this id to all its sessions, in every project.
SHARED_SESSION_ID = "a2a-server"
# Older versions log a built-in subagent like a session, under its parent's id. Its task starts like one of these.
SUBAGENT_TASKS = (
    "Your task is to do a deep investigation of the codebase",
    "Your task is to answer the following question about Gemini CLI:\n<question>",
)
# A path inside a JSON string. Its last name may run on into the text after it.
ABSOLUTE_PATH = re.compile(
    rb"""
      [A-Za-z]: (?: \\\\ [^\\"]{1,100} ){1,20}                 # on Windows
    | (?: (?<=["\s]) | (?<=\\n) ) (?: / [^/\\"]{1,100} ){1,20}
    """,
    re.VERBOSE,
)
# A project's folder is looked for among this many paths in each of this many of its logs.
SEARCHED_PATHS = 100
SEARCHED_LOGS = 50


def read_lines_header(path: str) -> LogHeader | None:
    """Return the header of a ".jsonl" log, or None if the log has no content yet.

    An interactive resume can leave a second file for a session, which has no header line. The session's id then comes
    from a later record, or from the session's other file.
    """
    metadata = Metadata()
    has_content = False
    for record in first_records(path, decode_record):
        if record and record.session_id:
            metadata = record
            break
        changes = record.changes if record else None
        has_content = has_content or not changes or bool(changes.messages)
        metadata.start_time = metadata.start_time or (record.timestamp if record else None)
        if changes and changes.session_id:
            metadata.session_id = changes.session_id
    else:
        if not has_content:
            return None
        metadata.session_id = metadata.session_id or _session_of_sibling(Path(path))
    return _header(Path(path), metadata)


def read_file_header(path: str) -> LogHeader | None:
    """Return the header of an older ".json" log, or None if it has no messages yet."""
    metadata = read_json(path, decode_metadata)
    if not metadata or not metadata.messages:
        return None
    first_message = Record()
    with suppress(ValueError, RecursionError):
        first_message = decode_record(metadata.messages[0])
    if "".join(texts_of(first_message.content)).startswith(SUBAGENT_TASKS):
        metadata.kind = "subagent"
    return _header(Path(path), metadata)


def _header(log: Path, metadata: Metadata) -> LogHeader:
    is_nested = log.parent.name != "chats" and log.parent.parent.name == "chats"
    chats = log.parent.parent if is_nested else log.parent
    project = chats.parent
    session = metadata.session_id or log.stem
    if session == SHARED_SESSION_ID:
        session = f"{session}-{digest(project.name, log.stem)}"
    started = 0
    with suppress(ValueError):
        started = iso_time(metadata.start_time or "")
    cwd = _named_folder(project) or _hashed_folder(chats, metadata.project_hash or project.name)
    if is_nested or metadata.kind == "subagent":
        parent = log.parent.name if is_nested else session
        return LogHeader(f"{parent}/{log.stem}", cwd=cwd, started=started, subagent=True, parent=parent)
    return LogHeader(session=session, cwd=cwd, started=started)


def _session_of_sibling(log: Path) -> str:
    """Return the session id from another file of the same session, or "" if there is none.

    The names of a session's files all end in "-" and the first characters of its id.
    """
    ending = "-" + log.stem.rpartition("-")[2] + ".jsonl"
    for name in sorted(os.listdir(log.parent)):
        if name.endswith(ending) and name != log.name:
            with suppress(UnreadableLog, OSError):
                record = next(first_records(str(log.parent / name), decode_record), None)
                if record and record.session_id:
                    return record.session_id
    return ""


def _named_folder(project: Path) -> str:
    """Return the project's path as its ".project_root" or "projects.json" gives it, or "" if neither does."""
    with suppress(FileNotFoundError, UnicodeDecodeError):
        if folder := (project / ".project_root").read_text("utf-8-sig").strip():
            return folder
    folders = (folder for folder, name in _known_projects(project).items() if name == project.name)
    return next(folders, "")


def _known_projects(project: Path) -> dict[str, object]:
    """Return the name of each project's folder under "tmp", by the project's path."""
    with suppress(FileNotFoundError, ValueError, RecursionError):
        return fields_in(msgspec.json.decode((project.parent.parent / "projects.json").read_bytes()), "projects")
    return {}


def _hashed_folder(chats: Path, project_hash: str) -> str:
    """Return the folder that has this hash, or "" if none is found. Older versions keep nothing but the hash."""
    known = _folder_with_hash(_known_projects(chats.parent), project_hash)
    return known or _mentioned_folder(chats, project_hash, files.stamp(chats))


@lru_cache(maxsize=64)
def _mentioned_folder(chats: Path, project_hash: str, _stamp: str) -> str:
    """Return the folder with this hash among the paths that the project's logs mention. `_stamp` is a cache key."""
    for log in islice(chats.glob("session-*"), SEARCHED_LOGS):
        with suppress(OSError):
            if folder := _folder_with_hash(_folders_in(log), project_hash):
                return folder
    return ""


def _folders_in(log: Path) -> Iterator[str]:
    """Yield the paths that a log mentions, and the folders around them."""
    with log.open("rb") as file:
        paths = dict.fromkeys(ABSOLUTE_PATH.findall(file.read(BATCH_BYTES)))
    for escaped in islice(paths, SEARCHED_PATHS):
        text = escaped.decode(errors="replace")
        path = PurePosixPath(text) if text.startswith("/") else PureWindowsPath(text)
        for folder in map(str, [path, *path.parents]):
            yield folder
            yield folder[:1].swapcase() + folder[1:]  # a drive's letter may be in either case


def _folder_with_hash(folders: Iterable[str], project_hash: str) -> str:
    for folder in folders:
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    return ""
