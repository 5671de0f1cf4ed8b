"""Chooses the few lines of a failed call's output that tell what went wrong."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from app.core.recording.work import line_kinds
from app.core.recording.work.call_secrets import without_secrets
from app.core.text.secrets.redact import redact

MAX_ERROR_CHARS = 500
# The line that matters most is cut to the first length, and every other to the second.
MAX_MAIN_LINE_CHARS = 300
MAX_LINE_CHARS = 180
# Only this much of a line is looked at to tell its kind.
INSPECTED_CHARS = 400
# If no line is of a known kind, this many of the last lines are kept.
LAST_LINES = 4
# This many errors are kept from the start of the output, as far as there is room.
MAX_ERRORS = 6
# So many lines after an error may belong to it.
MAX_DETAIL_LINES = 3
# The place of an error is looked for within this many lines of it.
PLACE_WITHIN_LINES = 8
# A frame of a Python traceback has up to this many lines: its place, and the statement.
FRAME_LINES = 5
_HOST_TAGS = re.compile(r"</?(?:tool_use_error|error|stdout|stderr|bash-std\w+|persisted-output|system)>")


def telling_lines(plain: str, *, is_command: bool = True, secrets: Collection[str] = ()) -> str:
    """Return the lines, redacted and in their own order, or "" if the output tells nothing.

    The whole output is redacted first, because a secret may be recognizable only whole, or by the lines around it.
    `secrets` are those of the call.
    """
    lines = _useful_lines(without_secrets(redact(_HOST_TAGS.sub("", plain)), secrets))
    chosen: dict[int, str] = {}
    room = MAX_ERROR_CHARS + len("\n")
    for position in _by_importance(lines) if is_command else _of_tool_message(lines):
        if position in chosen:
            continue
        line = _shortened(lines[position], MAX_LINE_CHARS if chosen else MAX_MAIN_LINE_CHARS)
        if len(line) < room and line not in chosen.values():
            chosen[position] = line
            room -= len(line) + len("\n")
    # Lines that have come to stand together may show a further secret.
    return shortened_error(redact("\n".join(chosen[position] for position in sorted(chosen))))


def shortened_error(text: str) -> str:
    return _shortened(text, MAX_ERROR_CHARS)


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def _useful_lines(text: str) -> list[str]:
    """Return each line with single spaces, without those that are empty or only noise."""
    lines = []
    for line in text.split("\n"):
        line = " ".join(line[: INSPECTED_CHARS * 2].split())[:INSPECTED_CHARS]
        if line and not line_kinds.NOISE.match(line):
            lines.append(line)
    return lines


def _of_tool_message(lines: list[str]) -> list[int]:
    """A tool other than a shell states its error first. The rest may only quote a file, or the call's arguments."""
    if not lines:
        return []
    further = [position for position, line in enumerate(lines) if line_kinds.ERROR.match(line)]
    return [0, *further[-1:], *_details(lines, 0)]


def _by_importance(lines: list[str]) -> list[int]:
    """Return the positions of the lines that are worth keeping, the most telling first."""
    errors = []
    tests = []
    summaries = []
    for position, line in enumerate(lines):
        if line_kinds.FAILED_TEST.match(line):
            tests.append(position)
        elif line_kinds.SUMMARY.match(line):
            summaries.append(position)
        elif line_kinds.ERROR.match(line) or _ends_traceback(lines, position):
            errors.append(position)
    errors = _clearest(lines, errors) or _vague_errors(lines, known=tests + summaries)
    if not errors and not tests:
        last_positions = {line: position for position, line in enumerate(lines)}
        return sorted(last_positions.values(), reverse=True)[:LAST_LINES]

    main = _main_error(lines, errors)
    details = [position for error in main for position in _details(lines, error)]
    places = [position for error in main for position in _place(lines, error)]
    tests = _without_repeated_tests(lines, tests)
    first_choice = main + details[:1] + tests[:1] + errors[-1:] + details[1:] + places
    return first_choice + errors[:MAX_ERRORS] + tests[1:] + ([] if errors else summaries[-1:])


def _clearest(lines: list[str], errors: list[int]) -> list[int]:
    """Leave out the errors that were only printed on the way, if there are others."""
    from_pytest = [position for position in errors if line_kinds.PYTEST_EXCEPTION.match(lines[position])]
    not_logged = [position for position in errors if not line_kinds.LOGGED_ERROR.match(lines[position])]
    return from_pytest or not_logged or errors


def _ends_traceback(lines: list[str], position: int) -> bool:
    """Whether the line names the exception of a Python traceback, whose name can be any."""
    if not line_kinds.EXCEPTION_NAME.match(lines[position]):
        return False
    for line in reversed(lines[max(position - FRAME_LINES, 0) : position]):
        if line.startswith('File "'):
            return True
        if line_kinds.EXCEPTION_NAME.match(line):  # The traceback has ended there.
            return False
    return False


def _vague_errors(lines: list[str], known: list[int]) -> list[int]:
    """Return the last lines that have a word for failure."""
    skipped = set(known)
    found = [position for position, line in enumerate(lines) if line_kinds.COMPLAINT.search(line)]
    return [position for position in found if position not in skipped][-LAST_LINES:]


def _main_error(lines: list[str], errors: list[int]) -> list[int]:
    """Return the position of the first error, in a list that is empty if there is none.

    Where one Python exception led to another, the last of that chain counts.
    """
    if not errors:
        return []
    main = errors[0]
    for previous, error in pairwise(errors):
        if not any(map(line_kinds.CHAINED_EXCEPTION.match, lines[previous:error])):
            break
        main = error
    return [main]


def _details(lines: list[str], error: int) -> Iterator[int]:
    """Yield the positions of the lines that go on with an error's message."""
    is_unfinished = lines[error].endswith(":")
    for position in range(error + 1, min(error + 1 + MAX_DETAIL_LINES, len(lines))):
        if not is_unfinished and not line_kinds.DETAIL.match(lines[position]):
            return
        is_unfinished = False
        yield position


def _place(lines: list[str], error: int) -> list[int]:
    """Return the position of the line that says where an error arose, in a list that is empty if none does."""
    before = reversed(range(max(error - FRAME_LINES, 0), error))
    after = range(error + 1, min(error + PLACE_WITHIN_LINES, len(lines)))
    found = [position for position in before if lines[position].startswith('File "')]
    found += [position for position in after if line_kinds.PLACE.match(lines[position])]
    return found[:1]


def _without_repeated_tests(lines: list[str], tests: list[int]) -> list[int]:
    """Runners name a test several times. Return only the lines of the most informative form that the output has."""
    named_in_full = [position for position in tests if line_kinds.TEST_IN_FULL.match(lines[position])]
    return named_in_full or tests
