"""Adds a note, which the memory tree calls "sedimenting", or edits one."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import DEFAULT_TTLS, TYPES, Draft, Sedimented
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line
from app.core.text.terms import normalized
from app.core.tree import editing, events, identity, places, ttls, usage
from app.core.tree.markdown import composing, sections
from app.core.tree.notes import unknown_note_error
from app.core.tree.scanning import Scan, ScannedNote

DEFAULT_TYPE = "knowledge"
# The limit for a title that is taken from the note's first sentence.
MAX_DERIVED_TITLE_CHARS = 48

_SENTENCE_END = re.compile(r"[。！？；]|[.!?;](?:\s|$)")
_NOT_IN_PACK_ID = re.compile(r"[^\w.-]")


def sediment(
    store: Store,
    workspace: Workspace,
    content: str,
    *,
    type: str = DEFAULT_TYPE,
    title: str = "",
    priority: str = "",
    by_agent: bool = False,
    pack: str = "",
) -> Sedimented:
    """Add a note to MEMORY.md. If a note has this text already, record a use of that note instead.

    What an agent writes is redacted. `pack` is the id of the pack that the text was taken from.
    """
    type = _parse_type(type)
    if by_agent:
        content = redact(content)
        title = redact(title)
    body = composing.clean_body(content)
    if not body.strip():
        raise UserError(_("A note needs some text."))
    priority = normalized(priority).strip(" []").upper() or TYPES[type]
    heading = composing.heading(priority, title.strip() or _derive_title(body))
    fields = {
        "ttl": DEFAULT_TTLS[priority],
        "added": store.clock.local(store.clock.now()).strftime("%Y-%m-%d %H:%M"),
        "type": type,
        "pack": _NOT_IN_PACK_ID.sub("", pack),
    }
    text = composing.compose(heading, composing.ttl_comment(fields), body)
    return _add_or_strengthen(store, workspace, text, body)


def _parse_type(text: str) -> str:
    type = text.strip().lower() or DEFAULT_TYPE
    if type not in TYPES:
        message = _("{text!r} is not a type. Use one of: {types}.")
        raise UserError(message.format(text=type[: sections.MAX_QUOTED_CHARS], types=", ".join(TYPES)))
    return type


def _derive_title(body: str) -> str:
    """Return the first sentence of the body's first line of text, shortened to the length of a title."""
    first_line = _first_line_of_text(body) or body
    sentence = _SENTENCE_END.split(first_line, maxsplit=1)[0]
    return one_line(sentence or body, MAX_DERIVED_TITLE_CHARS)


def _first_line_of_text(body: str) -> str:
    """Return the first line that holds more than Markdown marks, without the marks around it."""
    for line in body.split("\n"):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        text = line.strip(" \t#>*-")
        if text and not is_fence:
            return text
    return ""


def _add_or_strengthen(store: Store, workspace: Workspace, text: str, body: str) -> Sedimented:
    """Append the note's whole `text` to MEMORY.md, unless a note with the same `body` exists."""

    def add(scan: Scan) -> str | None:
        duplicate_id = _find_duplicate(scan, body)
        if duplicate_id:
            usage.strengthen(scan, duplicate_id, "use")
        else:
            editing.append(scan, places.MAIN_FILE, text)
        return duplicate_id

    duplicate_id, scan = editing.change(store, workspace, add)
    if duplicate_id:
        return Sedimented(duplicate_id, strengthened=True)
    for note in reversed(scan.notes.values()):
        if note.section.body == body:
            return Sedimented(note.id)
    raise places.ChangedMeanwhile(scan.folder.root / places.MAIN_FILE)


def _find_duplicate(scan: Scan, body: str) -> str | None:
    """Return the id of the first note whose body equals `body` once both are normalized."""
    normalized_body = _normalize_body(body)
    for note in scan.notes.values():
        if _normalize_body(note.section.body) == normalized_body:
            return note.id
    return None


def _normalize_body(text: str) -> str:
    """Return the text in NFKC form, with single spaces between its words."""
    return " ".join(normalized(text).split())


def edit(store: Store, workspace: Workspace, id: str, shown: Draft, draft: Draft, *, chose_ttl: bool = False) -> None:
    """Change a note to `draft`. Raises an error if the note is no longer what the user was `shown`.

    A default TTL that the draft leaves as it was follows the priority, unless `chose_ttl` says that the user typed it.
    """
    if not draft.title.strip():
        raise UserError(_("A note needs a title."))

    def rewrite(scan: Scan) -> None:
        note = scan.notes.get(id)
        if not note or note.archived:
            raise unknown_note_error(id)
        if _draft_of(note) != shown:
            raise UserError(_("The note was changed elsewhere meanwhile. Copy your text, and open the note again."))
        if draft == shown:
            return
        is_ttl_default = note.has_default_ttl and draft.ttl == shown.ttl and not chose_ttl
        ttl = DEFAULT_TTLS.get(draft.priority, draft.ttl) if is_ttl_default else draft.ttl
        old_text = scan.files[note.file][note.position].text
        new_text = _apply_draft(old_text, note, replace(draft, ttl=ttl))
        editing.replace(scan, note, new_text)
        events.append(store, workspace, [_edit_event(scan, note, new_text, is_ttl_default=is_ttl_default)])

    editing.change(store, workspace, rewrite)


def _draft_of(note: ScannedNote) -> Draft:
    section = note.section
    return Draft(
        title=section.title,
        priority=section.priority,
        ttl=note.ttl,
        text=section.body or section.title,
    )


def _apply_draft(source: str, note: ScannedNote, draft: Draft) -> str:
    """Return a note's `source` changed to `draft`. Its heading, comment and body stay as typed unless they change."""
    section = note.section
    old = _draft_of(note)
    text = sections.with_lf_endings(source)

    comment = ""
    if old_comment := sections.find_ttl_comment(text):
        comment = old_comment[0]
        text = sections.without_match(text, old_comment)
    if draft.ttl != (section.ttl or ""):
        comment = composing.ttl_comment(section.fields | {"ttl": draft.ttl.strip()})

    heading, marks = sections.first_heading(text)
    if draft.title != old.title or draft.priority != old.priority:
        heading = composing.heading(draft.priority, draft.title, marks or "#")

    body = section.body if draft.text == old.text else composing.clean_body(draft.text)

    new_source = composing.compose(heading, comment, body).rstrip()
    trailing_blank_lines = source[len(source.rstrip()) :].lstrip(" \t")
    return new_source.replace("\n", sections.line_ending(source)) + trailing_blank_lines


def _edit_event(scan: Scan, note: ScannedNote, new_text: str, *, is_ttl_default: bool) -> events.NoteEvent:
    """Return the event that ties the new text to the note's id, however much of it has changed."""
    section = sections.read(new_text, default_title=PurePosixPath(note.file).stem)
    fingerprint = identity.fingerprint(note.file, section)
    fingerprint.sketch = identity.sketch(section)
    if section.ttl:
        ttls.mark(fingerprint, as_default=is_ttl_default)
    return events.NoteEvent(note.id, scan.next_event_time(note.id), "edit", note=fingerprint)
