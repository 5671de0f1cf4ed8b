"""Turns ChatGPT's markup into the text that the person saw: references in replies, canvases and reports.

A canvas is a document shown beside the chat. A span is markup between the private-use characters U+E200 and U+E201.
"""

import json
import re
from typing import Any

from app.core.hosts.asking import fields_in, objects_in, text_in, texts_in

# What the page shows as a footnote, a link or a widget.
_SPAN = re.compile(
    r"""
    \ue200 (?P<kind> [a-z_]+ )
    (?P<fields> [^\ue200\ue201]* )  # each starts with \ue202
    (?: \ue201 | \Z )               # a reply may have been stopped inside it
    """,
    re.VERBOSE,
)
_FIELD_SEPARATOR = "\ue202"
# The kinds of span whose first field is the text of a link.
_LINK_KINDS = ("url", "link", "link_title", "video")
# The characters around a sentence that has a source, and the footnotes of older models, such as 【3†source】.
_SOURCE_MARK = re.compile("[\ue200-\ue206]|【[0-9:]+†[^【】\n]*】")


def without_spans(text: str) -> str:
    """Drop citations and widgets, and keep the names and links that are part of a sentence."""
    return _SPAN.sub(_shown_text, text) if "\ue200" in text else text


def without_source_marks(reply: str) -> str:
    return reply if reply.isascii() else _SOURCE_MARK.sub("", reply)


def _shown_text(span: re.Match[str]) -> str:
    fields = span["fields"].split(_FIELD_SEPARATOR)[1:]
    if not fields:
        return ""
    if span["kind"].endswith("entity"):
        return _entity_name(fields[0])
    if span["kind"] in _LINK_KINDS:
        has_address = len(fields) > 1 and fields[1].startswith("http")
        return f"[{fields[0]}]({fields[1]})" if has_address else fields[0]
    return ""


def _entity_name(field: str) -> str:
    """Return the name in an entity, which is a JSON list of a category, a name and further details."""
    match _decoded(field):
        case [_, str(name), *_]:
            return name
    return ""


def canvas_text(arguments: str) -> str:
    """Return what a call wrote: a new document with its name, the new passages of an update, or comments."""
    call = _decoded(arguments)
    if not isinstance(call, dict):
        # The model wrote the document bare, or was stopped in the middle.
        return arguments
    paragraphs = [text_in(call, "name"), text_in(call, "content")]
    paragraphs += [text_in(update, "replacement") for update in objects_in(call, "updates")]
    paragraphs += [text_in(comment, "comment") for comment in objects_in(call, "comments")]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph.strip())


def own_canvases(metadata: Any) -> list[str]:
    """Return the canvases that the person wrote or pasted, which come with a prompt."""
    documents = objects_in(fields_in(metadata, "canvas"), "user_created_textdocs")
    return [text_in(document, "content") for document in documents]


def research_report(metadata: Any) -> str:
    """Return the report of a deep research, which is kept in the state of the widget that shows it."""
    state = fields_in(metadata, "chatgpt_sdk").get("widget_state")
    if not state:
        return ""
    report = fields_in(_decoded(state) if isinstance(state, str) else state, "report_message")
    text = "\n".join(texts_in(fields_in(report, "content"), "parts"))
    return without_source_marks(without_spans(text))


def _decoded(text: str) -> Any:
    """Decode JSON, or return None. A model wrote it, so line breaks in strings and text after its end are allowed."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None
