"""Adding a note, and editing one."""

import re
from pathlib import PurePosixPath

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import TYPES, Draft, Sedimented
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line
from app.core.text.terms import normalized
from app.core.tree import composing, editing, events, identity, places, sections, usage
from app.core.tree.notes import missing
from app.core.tree.scanning import Scan

TTLS = {"P0": sections.NEVER, "P1": "90d", "P2": "30d"}
TITLE_CHARS = 48


def sediment(
    store: Store,
    workspace: Workspace,
    content: str,
    *,
    type: str = "knowledge",
    title: str = "",
    priority: str = "",
    by_agent: bool = False,
    pack: str = "",
) -> Sedimented:
    """Add a note to MEMORY.md. The same text again counts as a use of the first. `pack` is where it was said."""
    type = type.strip().lower() or "knowledge"
    if type not in TYPES:
        raise UserError(
            _("{text!r} is not a type. Use one of: {types}.").format(text=type[:40], types=", ".join(TYPES))
        )
    if by_agent:
        content = redact(content)
        title = redact(title)
    if not (body := composing.clean_body(content)).strip():
        raise UserError(_("A note needs some text."))
    priority = normalized(priority).strip(" []").upper() or TYPES[type]
    heading = composing.heading(priority, title.strip() or _title_from(body))
    added = store.clock.local(store.clock.now()).strftime("%Y-%m-%d %H:%M")
    fields = {"ttl": TTLS[priority], "added": added, "type": type, "pack": re.sub(r"[^\w.-]", "", pack)}

    def add(notes: Scan) -> str | None:
        wording = _wording(body)
        twin = next((id for id, found in notes.notes.items() if _wording(found.section.body) == wording), None)
        if twin:
            usage.strengthen(notes, twin, "use")
        else:
            editing.append(notes, places.MAIN_FILE, composing.compose(heading, composing.comment(fields), body))
        return twin

    twin, notes = editing.change(store, workspace, add)
    ours = (id for id, found in reversed(notes.notes.items()) if found.section.body == body)
    if not (id := twin or next(ours, None)):
        raise places.ChangedMeanwhile(notes.folder.root / places.MAIN_FILE)
    return Sedimented(id, bool(twin))


def _wording(text: str) -> str:
    return " ".join(normalized(text).split())


def _title_from(body: str) -> str:
    lines = (line.strip(" \t#>*-") for line in body.split("\n") if not line.lstrip().startswith(("```", "~~~")))
    sentence = re.split(r"[。！？；]|[.!?;](?:\s|$)", next(filter(None, lines), body), maxsplit=1)[0]
    return one_line(sentence or body, TITLE_CHARS)


def edit(store: Store, workspace: Workspace, id: str, shown: Draft, draft: Draft) -> None:
    """Change a note from what the person was `shown`. Its heading and comment stay as typed unless they change."""
    if not draft.title.strip():
        raise UserError(_("A note needs a title."))

    def rewrite(notes: Scan) -> None:
        if not (found := notes.notes.get(id)) or found.entry:
            raise missing(id)
        old = found.section
        if Draft(old.title, old.priority, old.ttl or "", old.body or old.title) != shown:
            raise UserError(_("The note was changed elsewhere meanwhile. Copy your text, and open the note again."))
        if draft != shown:
            text = _rewritten(notes.files[found.file][found.position].text, old, shown, draft)
            editing.replace(notes, found, text)
            section = sections.read(text, PurePosixPath(found.file).stem)
            fingerprint = identity.fingerprint(found.file, section)
            fingerprint.sketch = identity.sketch(section)
            events.append(store, workspace, [events.NoteEvent(id, notes.time_for(id), "edit", note=fingerprint)])

    editing.change(store, workspace, rewrite)


def _rewritten(source: str, old: sections.Section, shown: Draft, draft: Draft) -> str:
    text = sections.plain_lines(source)
    comment = ""
    if span := sections.comment_span(text):
        comment = text[span[0] : span[1]]
        text = text[: span[0]] + text[span[1] :]
    if draft.ttl != shown.ttl:
        comment = composing.comment(old.fields | {"ttl": draft.ttl.strip()})
    heading, marks = sections.first_heading(text)
    if (draft.title, draft.priority) != (shown.title, shown.priority):
        heading = composing.heading(draft.priority, draft.title, marks or "#")
    body = old.body if draft.text == shown.text else composing.clean_body(draft.text)
    blank_lines = source[len(source.rstrip()) :].lstrip(" \t")
    return composing.compose(heading, comment, body).rstrip().replace("\n", sections.line_ending(source)) + blank_lines
