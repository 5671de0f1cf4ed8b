"""Writes an action as a snippet. An error comes with what followed it, and an edit with the prompt that led to it."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from app.core.i18n import _
from app.core.recall.work.fixes import Aftermath
from app.core.records import Action
from app.core.results import ACTION_SIGNS
from app.core.text.tags import one_line

# The length of each command or path among the steps.
STEP_CHARS = 60
STEP_SEPARATOR = "; "


def action_line(action: Action, text: str) -> str:
    """The `text` of an action between its sign and its outcome, such as "$ make ✓" or "✎ app.py +4 −2"."""
    line = f"{ACTION_SIGNS[action.kind]} {text}"
    if action.kind == "edit" and action.added is not None:
        return f"{line} +{action.added} −{action.removed or 0}"
    if action.kind == "command" and action.outcome:
        return f"{line} {'✓' if action.outcome == 'passed' else '✗'}"
    return line


def aftermath_line(aftermath: Aftermath, text_of: Callable[[Action], str], max_chars: int) -> str:
    """The steps that fit, and then how it ended. Edits get their room before commands."""

    def line_of(action: Action) -> str:
        return action_line(action, one_line(text_of(action), STEP_CHARS))

    ending = []
    if aftermath.passed:
        ending.append(line_of(aftermath.passed))
    elif aftermath.failed and aftermath.is_known:
        ending.append(_("{command} never passed").format(command=one_line(text_of(aftermath.failed), STEP_CHARS)))

    steps = _once_each(aftermath.steps)
    # After a pass, the last steps are what mended it. Without one, only the first are surely about this error.
    nearest_first = steps[::-1] if aftermath.passed else steps
    room = max_chars - sum(map(len, ending))
    shown: list[Action] = []
    for step in sorted(nearest_first, key=lambda step: step.kind != "edit"):
        room -= len(line_of(step) + STEP_SEPARATOR)
        if room < 0 and shown:
            break
        shown.append(step)
    lines = [line_of(step) for step in steps if step in shown]
    if len(shown) < len(steps):
        lines.append(_("{count} more").format(count=len(steps) - len(shown)))
    return STEP_SEPARATOR.join(lines + ending)


def _once_each(steps: Iterable[Action]) -> list[Action]:
    """Each file and command where it came last. A file has the lines of all its edits."""
    by_text: dict[str, Action] = {}
    for step in steps:
        earlier = by_text.pop(step.text, None)
        if earlier and earlier.added is not None and step.added is not None:
            step = replace(step, added=earlier.added + step.added, removed=(earlier.removed or 0) + (step.removed or 0))
        by_text[step.text] = step
    return list(by_text.values())
