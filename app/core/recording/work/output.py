"""Turns a tool's output into plain text, and reads the commits and the verdicts in it."""

import re
from collections.abc import Iterable

from app.core.hosts.base import LogEvent
from app.core.recording.work.shell import Command, subject_checksum, whole_subject_checksum

# Of a longer output, only this much of the start and of the end is looked at.
HEAD_CHARS = 20_000
TAIL_CHARS = 30_000
MAX_COMMITS = 100

_CONTROL = re.compile(
    r"""
      \x1b \[ [0-?]* [ -/]* [@-~]                   # a colour, or a move of the cursor
    | \x1b \] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )?   # a link, or a window's title
    | \x1b [()][A-Z0-9]
    | [\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]
    """,
    re.VERBOSE,
)
# Git prints a line such as "[main (root-commit) 7c41e9a] Subject". What precedes the id may be translated.
_COMMIT = re.compile(r"^\[[^\[\n]{1,300}? (?P<id>[0-9a-f]{7,64})\] ?(?P<subject>.*)", re.MULTILINE)
# A commit as `git log` shows it.
_LISTED_COMMIT = re.compile(
    r"""
    ^ (?: \*[ ] | (?P<in_full> commit[ ] ) )? (?P<id> [0-9a-f]{7,64} )
    (?: [ ] \( HEAD [^\n)]* \) )?                              # the branches that point to it
    (?(in_full) \n (?: \w+: .* \n ){1,6} \n [ ]{4} | [ ] )     # the author and the date, unless it is on one line
    (?P<subject> .+ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_NOTHING_COMMITTED = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.MULTILINE)
# These two are matched at the start of a line.
_FAILED_VERDICT = re.compile(
    r"""
    \n [ =]* (?:
        (?:\d+[ ]\w+,[ ])* [1-9]\d*[ ](?:failed|errors?) (?: ,[ ]\d | [ ]in[ ]\d | [ ]*(?=\n|$) )   # pytest
      | (?:FAILED|ERROR)[ ]\S+(?:::|\.py\b) | FAILED[ ]\((?:failures|errors)=
      | (?:Tests:?|Test[ ](?:Suites:|Files))[ ]+ [1-9]\d*[ ]failed | [1-9]\d*[ ]failing | [#ℹ][ ]fail[ ][1-9]
      | test[ ]result:[ ]FAILED | ---[ ]FAIL: | FAIL (?:[ \t]|(?=\n|$))
      | npm[ ](?:error|ERR!) | ELIFECYCLE | Found[ ][1-9]\d*[ ]errors?(?![ ]\(\d+[ ]fixed,[ ]0)
      | ✖[ ]\d+[ ]problems?[ ]\([1-9]
      | g?make(?:\[\d+\])?:[ ]\*\*\* | (?:\[\w+\][ ])?BUILD[ ]FAIL | Failed[ ]to[ ]compile
    )
    """,
    re.VERBOSE,
)
_ERROR_REPORT = re.compile(
    r"""
    \n (?:
        Traceback[ ]\(most[ ]recent | E[ ]{3} | (?:[\w.]+\.)? (?:[A-Z]\w*)? (?:Error|Exception) (?:[ ]\[\w+\])? :[ ]
      | (?:error|fatal|panic) (?:\[\w+\]|[ ]TS\d+)? :[ ] | ERROR:[ ] | (?:错误|致命错误)：
      | CONFLICT[ ]\( | thread[ ]'.*panicked
      | \S+ (?:[ ]-)? [ ] (?:fatal[ ])? error (?:[ ][A-Z]+\d+)? :[ ]      # a compiler, after the place
      | \S+\.go:\d+:\d+:[ ]
      | \S+:[ ] .{0,200} (?: command[ ]not[ ]found | :[ ]not[ ]found | No[ ]module[ ]named )
      | (?:\S*sh|cd|ls|cat):[ ] .{0,200} (?: No[ ]such[ ]file | Permission[ ]denied | syntax[ ]error )
      | (?:[ef]?grep|rg|diff|cmp):[ ] (?! .*binary[ ]file[ ]matches )
    )
    """,
    re.VERBOSE,
)
_PASSED_VERDICT = re.compile(
    r"\n[ =]*(?:(?:Tests:? +)?[1-9]\d* pass(?:ed|ing)|test result: ok|OK(?=\n|$| \()|ok +\t|[#ℹ] fail 0)"
)


def plain_output(result: LogEvent) -> str:
    return plain_text(result.text if result.output is None else result.output)


def plain_text(output: str) -> str:
    """Return the output as a terminal would leave it, without colours, and without the middle of a very long one."""
    if len(output) > HEAD_CHARS + TAIL_CHARS:
        whole_lines = output[-TAIL_CHARS:].partition("\n")[2]
        output = f"{output[:HEAD_CHARS]}\n{whole_lines}"
    output = _CONTROL.sub("", output)
    if "\r" in output:  # A progress bar writes over its line.
        output = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in output.split("\n"))
    return output


def shows_failure(plain: str) -> bool:
    """Whether a command's output says that it failed. Tests that pass may print errors on their way."""
    lines = f"\n{plain}"
    if _FAILED_VERDICT.search(lines):
        return True
    return _ERROR_REPORT.search(lines) is not None and not _PASSED_VERDICT.search(lines)


def commits_in(plain: str, command: Command, *, has_passed: bool = False) -> list[str]:
    """Return each commit that the command made, as its id, a space and its subject."""
    subjects = {}
    for match in _COMMIT.finditer(plain):
        if command.subjects is None or subject_checksum(match["subject"]) in command.subjects:
            subjects[match["id"]] = match["subject"]
    if has_passed and command.listed_subjects and not _NOTHING_COMMITTED.search(plain):
        subjects |= _quiet_commits(plain, command, announced=subjects.values())
    return [f"{id} {subject}".strip() for id, subject in subjects.items()][:MAX_COMMITS]


def _quiet_commits(plain: str, command: Command, announced: Iterable[str]) -> dict[str, str]:
    """Return by id the subjects of the command's own commits that only a listing shows, the oldest first."""
    missing = set(command.listed_subjects).difference(map(whole_subject_checksum, announced))
    subjects = {}
    for match in _LISTED_COMMIT.finditer(plain):
        checksum = whole_subject_checksum(match["subject"])
        if checksum in missing:
            missing.remove(checksum)  # A further commit with this subject is an older one.
            subjects[match["id"]] = match["subject"]
    return dict(reversed(subjects.items()))
