"""Writes a note's Markdown so that it reads back as exactly one note."""

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import PRIORITIES
from app.core.tree.markdown import blocks, sections

MAX_TITLE_CHARS = 200


def clean_body(text: str) -> str:
    """Make `text` safe as the body of a note: close an open code fence or comment, and demote its headings."""
    if len(text) > limits.NOTE_CHARS:
        raise UserError(_("A note holds at most {limit:,} characters. Split the text.").format(limit=limits.NOTE_CHARS))
    body = sections.with_lf_endings(text).rstrip().lstrip("\n")
    # Demoting a heading can change which marks close a fence, so this repeats until nothing changes.
    while True:
        closing_line = blocks.missing_closing_line(body)
        cleaned = sections.demote_headings(_join_nonempty("\n", body, closing_line))
        if cleaned == body:
            return body
        body = cleaned


def heading(priority: str, title: str, marks: str = "##") -> str:
    """Return a heading such as `## [P1] Title`. The priority may be empty."""
    if priority and priority not in PRIORITIES:
        quoted = priority[: sections.MAX_QUOTED_CHARS]
        raise UserError(_("{text!r} is not a priority. Use P0, P1 or P2.").format(text=quoted))
    title = title.replace("<!--", "<! --")  # it must not be read as a TTL comment
    title = " ".join(title.split())
    if len(title) > MAX_TITLE_CHARS:
        raise UserError(_("A title holds at most {limit} characters. Shorten it.").format(limit=MAX_TITLE_CHARS))
    priority_label = f"[{priority}]" if priority else ""
    return _join_nonempty(" ", marks, priority_label, title)


def ttl_comment(fields: dict[str, str]) -> str:
    """Return a comment such as `<!-- TTL: 30d | type: lesson -->`, or an empty string if `fields` has no TTL."""
    ttl = fields.get("ttl")
    if not ttl:
        return ""
    if sections.parse_ttl(ttl) is None:
        quoted = ttl[: sections.MAX_QUOTED_CHARS]
        raise UserError(_("{text!r} is not a TTL. Write days as in 30d, or never.").format(text=quoted))
    other_fields = [f"{name}: {value}" for name, value in fields.items() if value and name != "ttl"]
    content = " | ".join([f"TTL: {ttl}", *other_fields])
    return f"<!-- {content} -->"


def compose(heading: str, comment: str, body: str) -> str:
    """Join the parts of a note, any of which may be empty."""
    header = _join_nonempty("\n", heading, comment)
    return _join_nonempty("\n\n", header, body) + "\n"


def _join_nonempty(separator: str, *parts: str) -> str:
    return separator.join(part for part in parts if part)
