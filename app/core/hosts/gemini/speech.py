"""Separates what the person typed from the text that Gemini CLI injects, and finds plans and answers in tool calls."""

import re

from app.core.hosts.asking import Answer, answer_text, fields_in, objects_in, text_in
from app.core.hosts.gemini.parts import texts_of, typed_text
from app.core.hosts.gemini.schema import Record, ToolCall
from app.core.hosts.values import parse_arguments

SESSION_CONTEXT = "<session_context>"
# Text that starts like this was put into a user's message by Gemini CLI, not typed.
INJECTED_OPENINGS = (
    SESSION_CONTEXT,
    "<hook_context>",
    "<loaded_context>",
    "System: Please continue.",
    "System: Potential loop detected.",
    "[System: You previously",
    "[The previous response was interrupted",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n```sh",
    "User has manually exited Plan Mode.",
    "Background execution update:\n<background_output>",
    "- **Workspace Directories:**",
)
# The wrapper around what the person types while the assistant is working.
STEERING = re.compile(r"User steering update:\n<user_input>\n(?P<typed>.*)\n</user_input>", re.DOTALL)
# The start of what Gemini Code Assist appends to a prompt: the editor's state, or the earlier conversation.
EDITOR_CONTEXT = re.compile(r"\n(?:Current File Path:\n```|User Selected Files:\n- | PRIOR CHAT HISTORY: )")
PLAN_FILE = re.compile(r"\.gemini[/\\](?:.*[/\\])?plans[/\\][^/\\]+\.md$")
PLAN_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (?P<typed>.*)\n\nThe plan is stored at", re.DOTALL)
QUESTION_TOOL = "ask_user"


def prompt_text(record: Record) -> str:
    """Return what the person typed to produce a message in the user's role, or "" if nothing."""
    texts = texts_of(record.content)
    for text in texts:
        if steering := STEERING.match(text):
            return steering["typed"]
    typed = typed_text(texts, INJECTED_OPENINGS)
    if typed and record.display_content:
        typed = typed_text(texts_of(record.display_content), INJECTED_OPENINGS)
    return EDITOR_CONTEXT.split(typed, maxsplit=1)[0].strip()


def is_summary(record: Record, text: str) -> bool:
    """Return whether a message in the user's role is the summary of a compaction.

    The summary is in `<state_snapshot>` tags. The model may have written other text before or after them.
    """
    if record.display_content or "<state_snapshot>" not in text or "</state_snapshot>" not in text:
        return False
    return text.lstrip().startswith(("<", "```")) or text.rstrip().endswith(("</state_snapshot>", "```"))


def written_plan(call: ToolCall) -> str:
    """Return the plan that the call writes to a plan file, or "". The later call that presents it has only the path."""
    is_plan = call.name == "write_file" and PLAN_FILE.search(text_in(call.args, "file_path"))
    return text_in(call.args, "content") if is_plan else ""


def typed_in_result(call: ToolCall, output: str) -> str:
    """Return the answers to a call's questions, or why its plan was refused."""
    if call.name == QUESTION_TOOL:
        answers = fields_in(parse_arguments(output), "answers")
        questions = enumerate(objects_in(call.args, "questions"))
        return answer_text(
            [Answer(text_in(question, "header"), [text_in(answers, str(number))]) for number, question in questions]
        )
    feedback = PLAN_FEEDBACK.match(output) if call.name == "exit_plan_mode" else None
    return feedback["typed"] if feedback else ""
