"""Everything stored, in order: as JSON lines, or as a Markdown file per session."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import msgspec

from app.core.errors import UserError
from app.core.hosts import HOST_LABELS
from app.core.hosts.exports.files import ExportLine
from app.core.i18n import _, pgettext
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.recall.reading import load_pack
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.locks import Busy
from app.core.text.markdown import contained, escaped_line

T = TypeVar("T")
NAME_BYTES = 120
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*#^\[\]\u202a-\u202e\u2066-\u2069]+')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def export_to(memory: Memory, scope: Scope, out: Path, markdown: bool) -> None:
    """Write a file of JSON lines, or a folder of Markdown files."""
    memory.read(scope, lambda access: _write_export(memory.store, _exported(access), out, markdown))


def stream_json_lines(memory: Memory, scope: Scope, write: Callable[[bytes], object]) -> None:
    _stream(memory, scope, _json_lines, write)


def stream_markdown(memory: Memory, scope: Scope, write: Callable[[str], object]) -> None:
    """Pass the text of each file to `write`."""
    _stream(memory, scope, _markdown_files, lambda file: write(file[1]))


def _stream(
    memory: Memory,
    scope: Scope,
    chunks: Callable[[Store, Sequence[Workspace]], Iterator[T]],
    write: Callable[[T], object],
) -> None:
    def stream(access: Access) -> None:
        for chunk in chunks(memory.store, _exported(access)):
            write(chunk)
        if memory.recorder.is_outdated:  # what is written cannot be taken back, so it is not tried again
            raise UserError(_("Memory changed during the export, so it is incomplete. Run it again."))

    memory.read(scope, stream)


def _exported(access: Access) -> list[Workspace]:
    if access.is_indexing:  # an export that looks whole must be whole
        raise Busy
    return access.own_or_all()


def _json_lines(store: Store, workspaces: Sequence[Workspace]) -> Iterator[bytes]:
    """A chunk of lines for each pack and pin."""
    encode = msgspec.json.Encoder().encode_lines
    for workspace in workspaces:
        for item in (item for session in _sessions(store, workspace) for item in session):
            yield encode(
                ExportLine(
                    workspace=workspace.path,
                    host=item.host,
                    session_id=item.session,
                    package_id=item.id,
                    id=message.id,
                    title=item.title,
                    role=message.role,
                    time=_exact_time(store, message.time),
                    text=message.text,
                    joined=message.joined,
                    echo=message.echo,
                )
                for message in load_pack(store, item).messages
            )
        for pin in store.catalog.items.pins(workspace.id):
            time = _exact_time(store, pin.start)
            named = {"workspace": workspace.path, "id": pin.id, "title": pin.title, "time": time, "text": pin.body}
            yield encode([ExportLine(**named, host=None, session_id=None, package_id=None, role="pin", tags=pin.tags)])  # type: ignore[arg-type]


def _markdown_files(store: Store, workspaces: Sequence[Workspace]) -> Iterator[tuple[str, str]]:
    """Each file's relative path and text."""
    names = [file_name(workspace.name).casefold() for workspace in workspaces]
    for workspace, name in zip(workspaces, names, strict=True):
        folder = file_name(workspace.name) + (f" {workspace.id[:6]}" if names.count(name) > 1 else "")
        for packs in _sessions(store, workspace):
            day = store.clock.day(packs[0].start)
            yield (
                f"{folder}/{day} {file_name(packs[0].title)} {packs[0].id[3:9]}.md",
                _session(store, workspace, packs),
            )
        if pins := store.catalog.items.pins(workspace.id):
            sections = (f"## {store.clock.local(pin.start):%Y-%m-%d %H:%M}\n\n{contained(pin.body)}\n" for pin in pins)
            yield f"{folder}/Pins.md", "\n".join([f"# {_('Pins')}\n", *sections])


def _write_export(store: Store, workspaces: Sequence[Workspace], out: Path, markdown: bool) -> int:
    """Returns the number of files."""
    if not markdown:
        with files.replacing(out.resolve()) as file:
            file.writelines(_json_lines(store, workspaces))
        return 1
    if out.exists() and not out.is_dir():
        raise UserError(_("{path} is a file. Markdown needs a folder to write to.").format(path=out))
    count = 0
    for name, text in _markdown_files(store, workspaces):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(out / name, text.encode(), sync_folder=False)
        count += 1
    return count


def file_name(text: str) -> str:
    """Safe on every system, and in Obsidian's links."""
    name = " ".join(_UNSAFE_IN_NAMES.sub(" ", text).split()).encode()[:NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _session(store: Store, workspace: Workspace, packs: list[Item]) -> str:
    first = packs[0]
    speakers = {"user": pgettext("speaker", "You"), "assistant": _("Assistant")}
    facts = {
        "title": first.title,
        "date": store.clock.day(first.start).isoformat(),
        "workspace": workspace.path,
        "host": HOST_LABELS.get(first.host, first.host),
        "session": first.session,
        "tags": list(dict.fromkeys(re.sub(r"[^\w-]+", "-", tag) for pack in packs for tag in pack.tags))[:12],
    }
    lines = ["---", *(f"{key}: {_yaml(value)}" for key, value in facts.items()), "---", ""]
    lines += [f"# {escaped_line(first.title)}", ""]
    for message in (message for item in packs for message in load_pack(store, item).messages):
        heading = f"## {speakers[message.role]} · {store.clock.local(message.time):%Y-%m-%d %H:%M}"
        lines += [heading, "", contained(message.text), ""]
    return "\n".join(lines)


def _yaml(value: object) -> str:
    """JSON is YAML, once the characters that YAML forbids are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _sessions(store: Store, workspace: Workspace) -> list[list[Item]]:
    packs = store.catalog.items.packs_by_session(workspace.id)
    sessions = [list(group) for _key, group in groupby(packs, lambda item: (item.host, item.session))]
    return sorted(sessions, key=lambda session: session[0].start)


def _exact_time(store: Store, ms: int) -> str:
    return store.clock.local(ms).isoformat(timespec="milliseconds")
