"""Tells whether a later command shows that an earlier one passes, although people seldom type the same line twice."""

import re
from typing import NamedTuple

from app.core.recording.work.shell import Step, steps_of

# Programs that run the program named next, as "npx tsc" does. Of python, "-m" says so.
_LAUNCHERS = frozenset({"npx", "bunx"})
# Programs that only look at things or prepare the shell.
_LOOKING = frozenset(
    [
        "awk",
        "cat",
        "cd",
        "cut",
        "dir",
        "echo",
        "export",
        "file",
        "find",
        "grep",
        "head",
        "jq",
        "less",
        "ls",
        "nl",
        "pwd",
        "rg",
        "sed",
        "set",
        "sleep",
        "sort",
        "source",
        "stat",
        "tail",
        "tee",
        "tree",
        "true",
        "type",
        "uniq",
        "wc",
        "which",
        "git:blame",
        "git:diff",
        "git:log",
        "git:show",
        "git:status",
    ]
)
# Programs whose first argument says what they do. A step of git or docker has that in its name already.
_WITH_SUBCOMMANDS = frozenset(
    [
        "bun",
        "cargo",
        "deno",
        "docker:compose",
        "dotnet",
        "go",
        "gradle",
        "gradlew",
        "kubectl",
        "make",
        "mvn",
        "npm",
        "pip",
        "pnpm",
        "yarn",
    ]
)
_SCRIPT_RUNNERS = frozenset({"bun", "npm", "pnpm", "yarn"})
# Programs that run the file or the code that they are given, so that nothing is shown by running another.
_INTERPRETERS = frozenset(["bash", "node", "perl", "pwsh", "python", "python3", "ruby", "sh", "tsx"])
# Options with which a program passes without doing its work.
_IDLE_OPTIONS = frozenset({"--help", "--version", "--collect-only", "--dry-run", "--no-run"})
_WHOLE_PROJECT = frozenset({".", "./..."})


class _Run(NamedTuple):
    """One program's run."""

    # The program with its subcommand, such as "cargo test".
    task: str
    # Its arguments that are no options.
    targets: frozenset[str]


def only_looks(line: str) -> bool:
    """Whether a command line changes and tests nothing."""
    return not _runs_in(line)


def repeats(later: str, failed: str, error: str) -> bool:
    """Whether the `later` command line does all that the `failed` one did, or the part that its `error` names."""
    if later.split() == failed.split():
        return True
    later_runs = _runs_in(later)
    failed_runs = _runs_in(failed)
    # Of a chain, the last command is what it was run for.
    return bool(failed_runs) and any(_covers(run, failed_runs[-1], error) for run in later_runs)


def _covers(later: _Run, failed: _Run, error: str) -> bool:
    if later.task != failed.task:
        return False
    if later.targets == failed.targets:
        return True
    if later.task in _INTERPRETERS:
        return False
    if not later.targets:
        return not later.task.endswith(("install", "add"))
    has_each = all(
        any(old == new or old.startswith((f"{new}/", f"{new}::")) for new in later.targets) for old in failed.targets
    )
    return (has_each and bool(failed.targets)) or all(target in error for target in later.targets)


def _runs_in(line: str) -> list[_Run]:
    steps = [step for step in steps_of(line) if _IDLE_OPTIONS.isdisjoint(step.arguments)]
    return [_run_of(step) for step in steps if step.program not in _LOOKING or _edits_in_place(step)]


def _edits_in_place(step: Step) -> bool:
    return step.program == "sed" and "-i" in step.arguments


def _run_of(step: Step) -> _Run:
    # A script that is run by its path has "sh" as its program.
    task = re.split(r"[/\\]", step.word)[-1] if step.program == "sh" else step.program
    operands = [word for word in step.arguments if not word.startswith("-") and ">" not in word]
    if operands and (task in _LAUNCHERS or (task in ("python", "py") and "-m" in step.arguments[:1])):
        task = operands.pop(0)
    elif ":" in task or (task in _SCRIPT_RUNNERS and operands[:1] == ["run"]):  # "npm run test" is "npm test".
        del operands[:1]
    if operands and task in _WITH_SUBCOMMANDS:
        task = f"{task} {operands.pop(0)}"
    targets = {operand.removeprefix("./").rstrip("/") for operand in operands if operand not in _WHOLE_PROJECT}
    return _Run(task, frozenset(targets))
