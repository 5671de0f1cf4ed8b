"""Separates what the person and the model said from the text that OpenClaw adds to prompts and replies."""

import re
from typing import Any

import msgspec

from app.core.hosts.asking import Answer, answer_text, fields_in, texts_in
from app.core.hosts.pi.schema import Message, text_of

SUBAGENT_OPENING = "[Subagent Context]"
# A prompt that starts like this was made by OpenClaw: a heartbeat, a scheduled job, a reset, or another session's news.
GENERATED_OPENINGS = (
    SUBAGENT_OPENING,
    "[OpenClaw heartbeat poll]",
    "[OpenClaw exec completion]",
    "[OpenClaw cron wake]",
    "[OpenClaw session event]",
    "[cron:",
    "[Inter-session message]",
    "[System Message]",
    "[System] ",
    "Read HEARTBEAT.md if it exists",
    "Follow the heartbeat monitor scratch context",
    "Run the following periodic tasks",
    "A new session was started via /new or /reset",
    "Pre-compaction memory flush",
    "Continue the OpenClaw runtime event",
    "OpenClaw runtime context (internal):",
)
# The model answers with one of these to say nothing.
SILENT_REPLIES = ("NO_REPLY", "ANNOUNCE_SKIP", "REPLY_SKIP")
# A heartbeat is a prompt that OpenClaw sends on a timer. OpenClaw does not deliver a reply to one if the reply has this
# mark and at most this much other text.
HEARTBEAT_MARK = "HEARTBEAT_OK"
HEARTBEAT_REMARK_CHARS = 300
FAILURE_PLACEHOLDER = "[assistant turn failed before producing content]"

_ADDED_TO_PROMPT = re.compile(
    r"""
      ^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>> .*? (?: <<<END_OPENCLAW_INTERNAL_CONTEXT>>> | \Z )
    | ^Context:[ ]⟦openclaw:ctx⟧ .*                     # the channel's context, up to the end
    | ^(?:Context:\n)? <active_memory_plugin> .*? (?: </active_memory_plugin> | \Z )
    | ^[^\n]{1,200} (?: ⟦openclaw:ctx⟧ | \(untrusted[^()\n]*\): ) \n   # a heading, in the new and the old form
      (?: ```json\n .*? (?: \n``` | \Z ) | .*? (?: \n\n | \Z ) )      # and its block or paragraph
    | ^\[ (?: message_id: | System:[ ] ) [^\n]* \]$
    | ^\[Queued[ ]messages[ ]while[ ]agent[ ]was[ ]busy\]$ | ^---\nQueued[ ]\#\d+ [^\n]*
    | \A\[Bootstrap[ ]pending\] .* \n (?= \[[A-Z][a-z]{2}[ ]\d{4}- )  # the instructions, up to the prompt's time
    | ^System:[ ]\[[^\n]* Post-Compaction[ ]Audit: .*? (?: after[ ]memory[ ]compaction\. | \Z )
    | ^System(?:[ ]\(untrusted\))?:[ ]\[\d{4}-\d\d-\d\d [^\n]*        # an event, such as a finished command
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# The prefix of a prompt: the time, perhaps with the channel and the sender, as in "[Mon 2026-03-02 10:00 GMT+8]".
_ENVELOPE = re.compile(r"\A\[(?:[A-Z][^\]\n]{0,200} )\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]*\]\s*")
# A tag in a reply that tells OpenClaw how to deliver it, such as "[[reply_to_current]]".
_DELIVERY_TAG = re.compile(r"\[\[\s*(?:audio_as_voice|reply_to_current|reply_to\s*:[^\]\n]+)\s*\]\] *")


def prompt_text(message: Message) -> str:
    """Return a prompt without what OpenClaw has added to it."""
    pieces = _ADDED_TO_PROMPT.split(text_of(message.content))
    return "\n\n".join(_ENVELOPE.sub("", piece.strip()) for piece in pieces if piece.strip())


def is_from_owner(message: Message, text: str) -> bool:
    """Return whether the agent's owner wrote the prompt, and not another person, another agent or OpenClaw itself."""
    if _field(message.openclaw, "senderIsOwner") is False or message.display is False:
        return False
    if _field(message.provenance, "kind") not in (None, "external_user"):
        return False
    return not text.startswith(GENERATED_OPENINGS)


def reply_text(message: Message) -> str:
    text = _DELIVERY_TAG.sub("", text_of(message.content)).strip()
    is_notice = message.model == "gateway-injected" or message.display is False
    has_mark = text.startswith(HEARTBEAT_MARK) or text.endswith(HEARTBEAT_MARK)
    is_heartbeat = has_mark and len(text) <= len(HEARTBEAT_MARK) + HEARTBEAT_REMARK_CHARS
    return "" if is_notice or is_heartbeat or text in SILENT_REPLIES or text == FAILURE_PLACEHOLDER else text


def answers_text(result: Message) -> str:
    """Take the result of the tool "ask_user", and return the person's answers."""
    chosen = fields_in(fields_in(msgspec.json.decode(result.details), "answers"), "answers")
    return answer_text([Answer(question_id, texts_in(chosen, question_id)) for question_id in chosen])


def _field(fields: Any, name: str) -> Any:
    return fields.get(name) if isinstance(fields, dict) else None
