"""Writes a note's Markdown so that it reads back as exactly one note."""

import re

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import PRIORITIES
from app.core.tree import sections

TITLE_CHARS = 200


def clean_body(text: str) -> str:
    if len(text) > limits.NOTE_CHARS:
        raise UserError(_("A note holds at most {limit:,} characters. Split the text.").format(limit=limits.NOTE_CHARS))
    body = sections.plain_lines(text).rstrip().lstrip("\n")
    if fence := sections.open_fence(body):
        body += f"\n{fence}"
    elif re.search(r"^ {0,3}<!--", body.rpartition("-->")[2], re.MULTILINE):
        body += "\n-->"
    return sections.demote_headings(body)


def heading(priority: str, title: str, marks: str = "##") -> str:
    if priority and priority not in PRIORITIES:
        raise UserError(_("{text!r} is not a priority. Use P0, P1 or P2.").format(text=priority[:40]))
    line = " ".join(title.replace("<!--", "<! --").split())
    if len(line) > TITLE_CHARS:
        raise UserError(_("A title holds at most {limit} characters. Shorten it.").format(limit=TITLE_CHARS))
    return " ".join(filter(None, (marks, priority and f"[{priority}]", line)))


def comment(fields: dict[str, str]) -> str:
    """Empty without a TTL."""
    if not fields.get("ttl"):
        return ""
    if sections.read_ttl(fields["ttl"]) is None:
        raise UserError(_("{text!r} is not a TTL. Write days as in 30d, or never.").format(text=fields["ttl"][:40]))
    pairs = (f"{name}: {value}" for name, value in fields.items() if value and name != "ttl")
    return " | ".join([f"<!-- TTL: {fields['ttl']}", *pairs]) + " -->"


def compose(heading: str, comment: str, body: str) -> str:
    return "\n\n".join(filter(None, ("\n".join(filter(None, (heading, comment))), body))) + "\n"
