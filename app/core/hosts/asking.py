"""Makes messages of what hosts log as tool calls: the agent's questions and plans, and the person's answers."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from app.core.hosts.base import LogEvent

DIGEST_BYTES = 12
# A parser remembers this many calls whose results may hold the person's words.
MAX_OPEN_CALLS = 8


class Answer(NamedTuple):
    # The short name of the question that it answers.
    label: str
    # The chosen options, and what was typed.
    parts: list[str]


def digest(*parts: str) -> str:
    """Return a hash of the texts. It is used in ids and in a parser's saved fields, which must not quote a log."""
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=DIGEST_BYTES).hexdigest()


def question_text(arguments: Any, label_field: str) -> str:
    """Return a call's questions with their options. If there are several, each has the label that its answer gets."""
    questions = objects_in(arguments, "questions")
    paragraphs = []
    for question in questions:
        label = text_in(question, label_field) if len(questions) > 1 else ""
        lines = [_labelled(label, text_in(question, "question"))]
        for option in objects_in(question, "options"):
            lines.append("- " + _labelled(text_in(option, "label"), text_in(option, "description")))
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs).strip()


def answer_text(answers: list[Answer]) -> str:
    """Return the answers to one call's questions, without those that were skipped."""
    lines = []
    for label, parts in answers:
        if text := "\n".join(part.strip() for part in parts if part.strip()):
            lines.append(_labelled(label if len(answers) > 1 else "", text))
    return "\n".join(lines)


def plan_id(plan: str) -> str:
    """Return an id made from the plan's text, so that it is the same when a host repeats the plan."""
    return f"plan-{digest(plan.strip())}"


def plan_event(plan: str, time: int) -> LogEvent:
    return LogEvent("assistant", plan_id(plan), time, plan.strip())


def with_open_call(call_ids: list[str], call_id: str) -> list[str]:
    """Return the ids of the calls that await results, with one added. The oldest are dropped: some never get one."""
    return [*call_ids, call_id][-MAX_OPEN_CALLS:]


def text_in(value: Any, name: str) -> str:
    """Return a field that should be a text. A model writes a call's arguments, so they can have any shape."""
    field = value.get(name) if isinstance(value, dict) else None
    return field if isinstance(field, str) else ""


def texts_in(value: Any, name: str) -> list[str]:
    """Return a field that should be a text or a list of texts."""
    return [entry for entry in _entries(value, name) if isinstance(entry, str)]


def objects_in(value: Any, name: str) -> list[dict[str, Any]]:
    """Return a field that should be a list of objects."""
    return [entry for entry in _entries(value, name) if isinstance(entry, dict)]


def fields_in(value: Any, name: str) -> dict[str, Any]:
    """Return a field that should be an object."""
    field = value.get(name) if isinstance(value, dict) else None
    return field if isinstance(field, dict) else {}


def _entries(value: Any, name: str) -> Iterable[Any]:
    field = value.get(name) if isinstance(value, dict) else None
    return field if isinstance(field, list) else [field]


def _labelled(label: str, text: str) -> str:
    return f"{label}: {text}" if label and text else label or text
