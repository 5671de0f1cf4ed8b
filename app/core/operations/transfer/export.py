"""Exports everything stored, in order: as JSON lines, or as a Markdown file per session."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from app.core.clock import Clock
from app.core.errors import UserError
from app.core.hosts import HOST_LABELS
from app.core.hosts.exports.memory_calendar import ExportAction, ExportCall, ExportCheckpoint, ExportLine, ExportOrigin
from app.core.i18n import _, pgettext
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.operations.pins.origins import Origins
from app.core.recall.reading import load_pack
from app.core.records import Action, Checkpoint, ModelCall, Pack, Pin, PinOrigin
from app.core.store.catalog.items import Item
from app.core.store.sessions.order import by_preceding_message, in_order
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.locks import Busy
from app.core.text.edit_paths import relative_edit_path
from app.core.text.markdown import escaped_block
from app.core.text.markdown_inline import escaped_line

T = TypeVar("T")
# Entries of a file's front matter.
_Properties = dict[str, str | list[str]]
MAX_NAME_BYTES = 120
MAX_SESSION_TAGS = 12
_UNSAFE_IN_NAMES = re.compile(
    r"""
    (?: [\x00-\x1f\x7f-\x9f]            # control characters
      | [<>:"/\\|?*]                    # forbidden on Windows
      | [#^\[\]]                        # special in Obsidian's links
      | [\u202a-\u202e\u2066-\u2069]    # changes of writing direction
    )+
    """,
    re.VERBOSE,
)
# A name that Windows reserves for a device, such as "con" or "nul.txt".
_DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_UNSAFE_IN_TAGS = re.compile(r"[^\w-]+")
# A tag that Obsidian knows as one, and in which Markdown finds no markup, such as "release" or "work/db_2".
_PLAIN_TAG = re.compile(r"[^\W_]+(?:[_/-][^\W_]+)*")
_UNSAFE_IN_YAML = re.compile(
    r"""
      [\x7f-\x9f\u2028\u2029\ufffe\uffff]   # allowed in JSON and not in YAML
    | [<\[`$%]                              # markup to a renderer that does not know front matter
    """,
    re.VERBOSE,
)


class _MarkdownFile(NamedTuple):
    """One file of a Markdown export."""

    relative_path: str
    text: str


def export_to(memory: Memory, scope: Scope, out: Path, markdown: bool) -> None:
    """Write a file of JSON lines, or a folder of Markdown files."""
    write = _write_markdown_folder if markdown else _write_json_lines_file
    memory.read(scope, lambda access: write(memory.store, _workspaces_to_export(access), out))


def stream_json_lines(memory: Memory, scope: Scope, write: Callable[[bytes], object]) -> None:
    """Pass the lines of each pack and pin to `write`."""
    _stream(memory, scope, _json_lines, write)


def stream_markdown(memory: Memory, scope: Scope, write: Callable[[str], object]) -> None:
    """Pass the text of each file to `write`."""
    _stream(memory, scope, _markdown_files, lambda file: write(file.text))


def file_name(text: str) -> str:
    """Return the text as a file name that is safe on every system, and in Obsidian's links."""
    words = _UNSAFE_IN_NAMES.sub(" ", text).split()
    shortened = " ".join(words).encode()[:MAX_NAME_BYTES]
    name = shortened.decode(errors="ignore").strip(". ")
    if not name or _DEVICE_NAME.match(name):
        return f"_{name}"
    return name


def _stream(
    memory: Memory,
    scope: Scope,
    chunks: Callable[[Store, Sequence[Workspace]], Iterator[T]],
    write: Callable[[T], object],
) -> None:
    def write_all(access: Access) -> None:
        for chunk in chunks(memory.store, _workspaces_to_export(access)):
            write(chunk)
        if memory.recorder.is_outdated:  # What is written cannot be taken back, so it is not tried again.
            raise UserError(_("Memory changed during the export, so it is incomplete. Run it again."))

    memory.read(scope, write_all)


def _workspaces_to_export(access: Access) -> list[Workspace]:
    if access.is_indexing:  # The export would look complete, and would not be.
        raise Busy
    return access.own_or_all()


def _sessions(store: Store, workspace: Workspace) -> list[list[Item]]:
    """Return the packs of each session, with the oldest session first."""
    packs = store.catalog.items.packs_by_session(workspace.id)
    sessions = [in_order(list(group)) for _key, group in groupby(packs, key=lambda item: (item.host, item.session))]
    return sorted(sessions, key=lambda session: session[0].start)


def _write_json_lines_file(store: Store, workspaces: Sequence[Workspace], out: Path) -> None:
    with files.replacing(out.resolve()) as file:
        file.writelines(_json_lines(store, workspaces))


def _json_lines(store: Store, workspaces: Sequence[Workspace]) -> Iterator[bytes]:
    """Yield a chunk of lines for each pack and pin."""
    encoder = msgspec.json.Encoder()
    for workspace in workspaces:
        for packs in _sessions(store, workspace):
            for item in packs:
                lines = _pack_lines(store.clock, workspace, item, load_pack(store, item))
                _add_labels(store, item, lines)
                yield encoder.encode_lines(lines)
        for pin in store.catalog.items.pins(workspace.id):
            yield encoder.encode_lines([_pin_line(store, workspace, pin)])


def _pack_lines(clock: Clock, workspace: Workspace, item: Item, pack: Pack) -> list[ExportLine]:
    actions = by_preceding_message(pack.messages, pack.actions)
    checkpoints = by_preceding_message(pack.messages, pack.checkpoints)
    calls = by_preceding_message(pack.messages, pack.calls)
    return [
        ExportLine(
            workspace=workspace.path,
            host=pack.host,
            session_id=pack.session_id,
            package_id=pack.id,
            id=message.id,
            title=item.title,
            pack_title=None if pack.title == item.title else pack.title,
            role=message.role,
            time=_exact_time(clock, message.time),
            text=message.text,
            titled_by_host=pack.titled_by_host,
            follows=pack.follows,
            branch=pack.branch,
            line=message.line,
            joined=message.joined,
            echo=message.echo,
            erased=message.erased,
            actions=[_export_action(clock, action) for action in actions[position]],
            checkpoints=[_export_checkpoint(clock, checkpoint) for checkpoint in checkpoints[position]],
            calls=[_export_call(clock, call) for call in calls[position]],
        )
        for position, message in enumerate(pack.messages)
    ]


def _export_action(clock: Clock, action: Action) -> ExportAction:
    return ExportAction(
        id=action.id,
        time=_exact_time(clock, action.time),
        kind=action.kind,
        text=action.text,
        erased=action.erased,
        outcome=action.outcome,
        added=action.added,
        removed=action.removed,
        source=action.source,
    )


def _export_call(clock: Clock, call: ModelCall) -> ExportCall:
    return ExportCall(id=call.id, time=_exact_time(clock, call.time), model=call.model, tokens=call.tokens)


def _export_checkpoint(clock: Clock, checkpoint: Checkpoint) -> ExportCheckpoint:
    return ExportCheckpoint(time=_exact_time(clock, checkpoint.time), reason=checkpoint.reason)


def _add_labels(store: Store, item: Item, lines: list[ExportLine]) -> None:
    """Put the title and the star that the person gave a pack's session into the pack's lines."""
    title = store.catalog.labels.get(item.session_key, "title")
    star = store.catalog.labels.get(item.session_key, "star")
    for line in lines:
        if title:
            line.given_title = title.title
            line.title_edited = _exact_time(store.clock, title.time)
        if star:
            line.starred = star.starred
            line.star_edited = _exact_time(store.clock, star.time)


def _pin_line(store: Store, workspace: Workspace, pin: Item) -> ExportLine:
    stored = store.placement.brain(workspace).load(pin.file, Pin)
    return ExportLine(
        workspace=workspace.path,
        host=None,
        session_id=None,
        package_id=None,
        id=pin.id,
        title=pin.title,
        role="pin",
        time=_exact_time(store.clock, pin.start),
        text=pin.body,
        tags=pin.tags,
        origin=_export_origin(store, stored.origin if stored else None),
        erased=stored.erased if stored else (),
    )


def _export_origin(store: Store, origin: PinOrigin | None) -> ExportOrigin | None:
    if not origin or Origins(store, []).is_forgotten(origin):
        return None
    return ExportOrigin(session_id=origin.session_id, time=_exact_time(store.clock, origin.time))


def _exact_time(clock: Clock, ms: int) -> str:
    return clock.local(ms).isoformat(timespec="milliseconds")


def _write_markdown_folder(store: Store, workspaces: Sequence[Workspace], out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(_("{path} is a file. Markdown needs a folder to write to.").format(path=out))
    for file in _markdown_files(store, workspaces):
        path = out / file.relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomically(path, file.text.encode(), sync_folder=False)


def _markdown_files(store: Store, workspaces: Sequence[Workspace]) -> Iterator[_MarkdownFile]:
    """Yield a file for each session, and one for each workspace's pins, in a folder per workspace."""
    name_counts = Counter(file_name(workspace.name).casefold() for workspace in workspaces)
    for workspace in workspaces:
        folder = file_name(workspace.name)
        if name_counts[folder.casefold()] > 1:
            # The start of the id tells workspaces of the same name apart.
            folder += f" {workspace.id[:6]}"
        for packs in _sessions(store, workspace):
            name = _session_file_name(store.clock, packs[0])
            yield _MarkdownFile(f"{folder}/{name}", _session_markdown(store, workspace, packs))
        if pins := store.catalog.items.pins(workspace.id):
            yield _MarkdownFile(f"{folder}/Pins.md", _pins_markdown(store.clock, pins))


def _session_file_name(clock: Clock, first_pack: Item) -> str:
    day = clock.day(first_pack.start)
    short_id = first_pack.id[3:9]  # These are the six characters after "pk-".
    return f"{day} {file_name(first_pack.title)} {short_id}.md"


def _session_markdown(store: Store, workspace: Workspace, packs: list[Item]) -> str:
    speakers = {"user": pgettext("speaker", "You"), "assistant": _("Assistant")}
    loaded = [load_pack(store, item) for item in packs]
    front_matter = _front_matter(store.clock, workspace, packs, _work_properties(workspace, loaded))
    blocks = [front_matter, f"# {escaped_line(packs[0].title)}"]
    for pack in loaded:
        for message in pack.messages:
            blocks.append(f"## {speakers[message.role]} · {_heading_time(store.clock, message.time)}")
            blocks.append(escaped_block(message.text))
    return "\n\n".join(blocks) + "\n"


def _pins_markdown(clock: Clock, pins: list[Item]) -> str:
    blocks = [f"# {_('Pins')}"]
    for pin in pins:
        blocks.append(f"## {_heading_time(clock, pin.start)}")
        if pin.tags:
            blocks.append(" ".join(_hashtag(tag) for tag in pin.tags))
        blocks.append(escaped_block(pin.body))
    return "\n\n".join(blocks) + "\n"


def _hashtag(tag: str) -> str:
    hashtag = f"#{tag}"
    return hashtag if _PLAIN_TAG.fullmatch(tag) else escaped_line(hashtag)


def _heading_time(clock: Clock, ms: int) -> str:
    return f"{clock.local(ms):%Y-%m-%d %H:%M}"


def _work_properties(workspace: Workspace, packs: list[Pack]) -> _Properties:
    """Return a session's last branch, edited files and commits, as far as it has any."""
    branches = [pack.branch for pack in packs if pack.branch]
    actions = [action for pack in packs for action in pack.actions]
    edits = [action.text for action in actions if action.kind == "edit" and action.outcome != "failed"]
    paths = [relative_edit_path(path, workspace.path, workspace.former_paths) for path in edits]
    properties: _Properties = {
        "branch": branches[-1] if branches else "",
        "files": list(dict.fromkeys(paths)),
        "commits": list(dict.fromkeys(action.text for action in actions if action.kind == "commit")),
    }
    return {key: value for key, value in properties.items() if value}


def _front_matter(clock: Clock, workspace: Workspace, packs: list[Item], work: _Properties) -> str:
    """Return the YAML block that opens a session's file."""
    first = packs[0]
    tags = []
    for item in packs:
        tags += [_UNSAFE_IN_TAGS.sub("-", tag) for tag in item.tags]
    properties: _Properties = {
        "title": first.title,
        "date": clock.day(first.start).isoformat(),
        "workspace": workspace.path,
        "host": HOST_LABELS.get(first.host, first.host),
        "session": first.session,
        "tags": list(dict.fromkeys(tags))[:MAX_SESSION_TAGS],
    }
    lines = [f"{key}: {_yaml(value)}" for key, value in (properties | work).items()]
    if first.starred:
        lines.append("starred: true")
    # Without the blank line, a renderer that does not know front matter would take it for a heading.
    return "\n".join(["---", *lines, "", "---"])


def _yaml(value: str | list[str]) -> str:
    """Return the value as YAML. JSON is valid YAML once the characters that YAML forbids are escaped."""
    if isinstance(value, list):
        items = ", ".join(_yaml(item) for item in value)
        return f"[{items}]"
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
