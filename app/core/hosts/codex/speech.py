"""Separates what was said from what Codex wraps around it, or writes in the person's name."""

import re
from typing import Any

from app.core.hosts.asking import Answer, answer_text, fields_in, objects_in, text_in, texts_in
from app.core.hosts.values import parse_arguments
from app.core.records import Role

# By the role of a response item, or by the type of an event in any version of Codex.
ROLES: dict[str, Role] = {
    "user": "user",
    "user_message": "user",
    "UserMessage": "user",
    "assistant": "assistant",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
# Text that starts like this was put into a user's message by Codex, a hook or another agent.
INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<codex_internal_context",
    "<goal_context>",
    "<hook_prompt",
    "<recommended_plugins>",
    "<skill>",
    "<user_action>",
    "<user_shell_command>",
    "<image>",
    "<image name=",
    "</image>",
)
# The IDE extension describes the open files, then puts this heading before what the user typed.
IDE_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
# The wrapper of a request that was spoken.
SPOKEN_OPENING = "<realtime_delegation>"
SPOKEN_REQUEST = re.compile(r"<input>(.*?)</input>", re.DOTALL)
# The wrapper of an answer to a question that did not stop the turn.
LATE_ANSWER = re.compile(r"\s*<send_user_message_question_reply>(.*)</send_user_message_question_reply>\s*", re.DOTALL)
PROPOSED_PLAN = re.compile(r"^<proposed_plan>(.*?)</proposed_plan>", re.DOTALL | re.MULTILINE)
# What the person typed beside or instead of an option starts with this.
NOTE_PREFIX = re.compile(r"^user_note: ", re.MULTILINE)


def is_injected(text: str) -> bool:
    return text.lstrip().startswith(INJECTED_OPENINGS)


def without_ide_context(prompt: str) -> str:
    return IDE_REQUEST_HEADING.split(prompt, maxsplit=1)[-1]


def unwrapped_prompt(prompt: str) -> str:
    """Return the person's words in a prompt, which may be none."""
    if is_injected(prompt):
        return ""
    if prompt.startswith(SPOKEN_OPENING) and (request := SPOKEN_REQUEST.search(prompt)):
        return request[1].strip()
    if late_answer := LATE_ANSWER.fullmatch(prompt):
        entries = objects_in({"entries": parse_arguments(late_answer[1])}, "entries")
        return _paired_answers(entries) or late_answer[1].strip()
    return prompt


def answers_in_output(output: str) -> str:
    """Return the answers in the output of a call that asked questions."""
    answers = fields_in(parse_arguments(output), "answers")
    return _without_note_prefix([Answer(label, texts_in(answer, "answers")) for label, answer in answers.items()])


def verified_answers(record: Any) -> str:
    """Return the answers in a "verified_answer" record."""
    return _paired_answers(objects_in(record, "questions"))


def _paired_answers(entries: list[dict[str, Any]]) -> str:
    return _without_note_prefix([Answer(text_in(entry, "question"), texts_in(entry, "answer")) for entry in entries])


def _without_note_prefix(answers: list[Answer]) -> str:
    return answer_text([Answer(label, [NOTE_PREFIX.sub("", part) for part in parts]) for label, parts in answers])
