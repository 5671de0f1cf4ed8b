"""Separates what was said from what Claude Code wraps around it, or writes in the person's or the model's name."""

import re
import string
from typing import Any

from app.core.hosts.asking import Answer, answer_text, fields_in, objects_in, text_in, texts_in

# Older versions mark the summary of a compaction in no other way.
SUMMARY_OPENING = "This session is being continued from a previous conversation"
# Text that starts like this was put into a user's message by Claude Code, a hook or another agent.
INJECTED_OPENINGS = (
    "<system-reminder",
    "<task-notification",
    "<agent-notification",
    "<local-command-",
    "<bash-",
    "<ide_",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<fork-boilerplate",
    "<remote-review",
    "<tick>",
    "<user-prompt-submit-hook",
    "<session-start-hook",
    "[Request interrupted",
    "Caveat: The messages below",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    SUMMARY_OPENING,
)
# These stand in for an empty message.
PLACEHOLDERS = frozenset({"(no content)", "[Empty text removed]", "No response requested."})
# A text that starts with none of these has no wrapper at its start, and is no placeholder.
SPECIAL_FIRST_CHARACTERS = frozenset(text[:1] for text in [*INJECTED_OPENINGS, *PLACEHOLDERS, *string.whitespace, ""])
# How much of a text is looked at to see how it starts.
OPENING_CHARS = 64
COMMAND_NAME = re.compile(r"<command-name>([^<]*)")
BARE_SLASH_COMMAND = re.compile(r"/[\w:-]+\s*")
# Context that may stand before the typed text, in the same block.
LEADING_CONTEXT = re.compile(r"\s*<(system-reminder|ide_\w+)>.*?</\1>\s*", re.DOTALL)
LEADING_REASONING = re.compile(r"\s*<thinking>.*?</thinking>\s*", re.DOTALL)
ONLY_IMAGE_MARKS = re.compile(r"(?:\s*\[Image #\d+\])+\s*")
# Pasted text in its tags. If the opening tag has an id, the closing tag repeats it.
PASTE = re.compile(r'<pasted_content( id="[^"<>]{1,64}"|)>\n?(?P<text>.*?)\n?</pasted_content\1>', re.DOTALL)
MEMORY_INPUT_TAG = re.compile(r"</?user-memory-input>")

# The prompt with which an approved plan is carried out in a cleared context: this, the plan, then some of the below.
PLAN_PROMPT_OPENING = "Implement the following plan:\n\n"
PLAN_PROMPT_FEEDBACK = "\n\nUser feedback on this plan: "
PLAN_PROMPT_HINTS = (
    "\n\nIf this plan can be broken down into multiple independent tasks",
    "\n\nIf you need specific details from before exiting plan mode",
)

# The output of a call that the person refused, up to where their reason starts.
REFUSAL = re.compile(
    r"""
    (?: <tool_use_error> | Error:[ ] )?
    (?: The[ ]user[ ]doesn't[ ]want[ ]to | Permission[ ]for[ ]this[ ]tool[ ]use[ ]was[ ]denied )
    [^\n]*?
    (?: [Tt]he[ ]user[ ]said | reason[ ]for[ ]the[ ]rejection ) : \s*
    """,
    re.VERBOSE,
)
# Claude Code may add these to the person's reason.
AFTER_REASON = ("\n\n<system-reminder>", "\n\nNote: The user's next message", "</tool_use_error>")
# The reason that Claude Code gives when the person would rather talk than choose. It lists the answers so far.
CLARIFICATION_OPENINGS = ("The user wants to clarify these questions", "The user has indicated they have provided")
ANSWER_IN_CLARIFICATION = re.compile(r'^- "(.*)"\n +Answer: (.*)', re.MULTILINE)
# A pair "question"="answer" in a call's output. An answer may hold quotes, so its end is told by what follows it.
ANSWER_IN_OUTPUT = re.compile(
    r"""
    "(?P<question> [^\n]{1,2000}? )" = "(?P<answer> .*? )"
    (?= ,[ ]" | \.[ ][A-Z] | [ ]user[ ]notes: | [ ]selected[ ]preview: | \.?$ )
    """,
    re.VERBOSE | re.DOTALL,
)


def typed_text(text: str) -> str:
    """Return what the person typed or pasted to produce a text block, or "" if the block is not theirs."""
    if text[:1] not in SPECIAL_FIRST_CHARACTERS and "</pasted_content" not in text:  # the usual case
        return text
    opening = text[:OPENING_CHARS].lstrip()
    if opening.startswith("<"):
        text = _without_leading_context(text)
        opening = text[:OPENING_CHARS].lstrip()
        if opening.startswith("<command-"):
            text = _typed_slash_command(text)
        elif opening.startswith("<user-memory-input>"):
            text = MEMORY_INPUT_TAG.sub("", text)
    if opening.startswith(INJECTED_OPENINGS) or opening in PLACEHOLDERS:
        return ""
    if opening.startswith("[Image #") and ONLY_IMAGE_MARKS.fullmatch(text):
        return ""
    if "</pasted_content" in text:
        return PASTE.sub(r"\g<text>", text).strip()
    return text


def reply_text(text: str) -> str:
    """Return what the model said to the person in a text block, which may be nothing."""
    if text[:1] not in SPECIAL_FIRST_CHARACTERS:  # the usual case
        return text
    opening = text[:OPENING_CHARS].strip()
    if opening in PLACEHOLDERS:
        return ""
    if opening.startswith("<thinking>") and (reasoning := LEADING_REASONING.match(text)):
        return text[reasoning.end() :]
    return text if opening or text.strip() else ""


def is_bare_slash_command(typed: object) -> bool:
    return isinstance(typed, str) and bool(BARE_SLASH_COMMAND.fullmatch(typed))


def split_plan_prompt(prompt: str) -> tuple[str, str]:
    """Return the plan in a prompt that starts with `PLAN_PROMPT_OPENING`, and what the person added to it."""
    plan, _, feedback = prompt.removeprefix(PLAN_PROMPT_OPENING).partition(PLAN_PROMPT_FEEDBACK)
    for hint in PLAN_PROMPT_HINTS:
        plan = plan.partition(hint)[0]
    return plan.strip(), feedback.strip()


def refusal_reason(output: str, feedback: Any) -> str:
    """Return what the person typed when refusing a call. Older versions log it only in the call's output."""
    if isinstance(feedback, str) and feedback.strip() and not feedback.startswith(CLARIFICATION_OPENINGS):
        return typed_text(feedback)
    refusal = REFUSAL.match(output)
    if not refusal:
        return ""
    reason = output[refusal.end() :]
    if reason.startswith(CLARIFICATION_OPENINGS):
        return "\n".join(f"{question} {answer}" for question, answer in ANSWER_IN_CLARIFICATION.findall(reason))
    for addition in AFTER_REASON:
        reason = reason.partition(addition)[0]
    return typed_text(reason.strip())


def answers(result: Any, output: str) -> str:
    """Return the person's answers, from the fields of a call's result or else from its output."""
    chosen = fields_in(result, "answers")
    response = text_in(result, "response")
    if not chosen and not response:
        return answer_text([Answer(question, [answer]) for question, answer in ANSWER_IN_OUTPUT.findall(output)])
    headers = {text_in(entry, "question"): text_in(entry, "header") for entry in objects_in(result, "questions")}
    annotations = fields_in(result, "annotations")
    entries = []
    for question in headers | chosen:
        parts = [", ".join(texts_in(chosen, question)), text_in(annotations.get(question), "notes")]
        entries.append(Answer(headers.get(question) or question, parts))
    return f"{answer_text(entries)}\n{response}".strip()


def _without_leading_context(text: str) -> str:
    start = 0
    while context := LEADING_CONTEXT.match(text, start):
        start = context.end()
    rest = text[start:]
    # Context may quote its own closing tag, and the rest is then more of it.
    return "" if start and ("</system-reminder>" in rest or "</ide_" in rest) else rest


def _typed_slash_command(text: str) -> str:
    """Return a slash command as it was typed, or "" for one without arguments, such as /clear, which says nothing."""
    name = COMMAND_NAME.search(text)
    from_arguments_on = text.partition("<command-args>")[2]
    arguments = from_arguments_on.rpartition("</command-args>")[0].strip()
    return f"{name[1]} {arguments}" if name and arguments else ""
