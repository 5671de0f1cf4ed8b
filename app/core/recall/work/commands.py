"""Tells whether a later command shows that an earlier one passes, although people seldom type the same line twice."""

import re
from typing import Literal, NamedTuple

from app.core.recording.work.shell import Step, steps_of
from app.core.text.vocabulary import word_set

# "same": the later command does all that the failed one did. "related": it may, or it may leave out what failed.
Likeness = Literal["same", "related", "other"]


# Programs that only look at things or prepare the shell.
_LOOKING = word_set("""
    awk cat cd cut dir echo export file find grep head jq less ls nl pwd rg sed set sleep sort source stat tail tee
    tree true type uniq wc which git:add git:blame git:diff git:log git:show git:status
""")
# Programs that run the program named next, as "npx tsc" does.
_LAUNCHERS = word_set("npx bunx")
# Programs whose first argument says what they do. A step of git or docker has that in its name already.
_WITH_SUBCOMMANDS = word_set(
    "bun cargo deno docker:compose dotnet go gradle gradlew kubectl make mvn npm pip pnpm yarn"
)
_SCRIPT_RUNNERS = word_set("bun npm pnpm yarn")
# Programs that run the file or the code that they are given, so that nothing is shown by running another.
_INTERPRETERS = word_set("bash node perl pwsh python ruby sh tsx")
# These have passed once they pass with any arguments.
_ANY_ARGUMENTS = word_set("git:commit git:pull git:push")
# These stop at a conflict, and a commit ends them.
_MERGING = word_set("git:cherry-pick git:merge git:pull git:rebase git:revert")
# Options with which a program passes without doing its work.
_IDLE_OPTIONS = word_set("--help --version --collect-only --dry-run --no-run --abort")
# Options that change how much is printed, how fast it goes or when it stops, and not what is checked.
_HARMLESS_OPTION = re.compile(
    r"""
    -[qvxsnj]+\d* | -r\w+ | -count=\d+
    | --(?: quiet | verbose | silent | tb | color | no-header | no-cache | nocapture | maxfail | bail | pretty
          | noEmit | reporter | run | runInBand )? (?: =.* )?
    """,
    re.VERBOSE,
)
_WHOLE_PROJECT = word_set(". ./...")


class _Run(NamedTuple):
    """One program's run."""

    # The program with its subcommand, such as "cargo test".
    task: str
    # The folder that the line changed to first, if any.
    folder: str
    # Its arguments that are no options, and the options that may change what it does.
    targets: frozenset[str]
    options: frozenset[str]


def only_looks(line: str) -> bool:
    """Whether a command line changes and tests nothing."""
    return not _runs_in(line)


def likeness(later: str, failed: str, error: str) -> Likeness:
    """Compare a later command line with one that failed with `error`. In doubt, they are only related."""
    if later.split() == failed.split():
        return "same"
    later_runs = _runs_in(later)
    # Any run of a chain may be the one that failed.
    best_by_run = []
    for failed_run in _runs_in(failed):
        found = {_likeness_of_runs(run, failed_run, error) for run in later_runs}
        best_by_run.append(min(found, key=("same", "related", "other").index, default="other"))
    if set(best_by_run) == {"same"}:
        return "same"
    return "other" if set(best_by_run) <= {"other"} else "related"


def _likeness_of_runs(later: _Run, failed: _Run, error: str) -> Likeness:
    if later.folder and failed.folder and later.folder != failed.folder:
        return "other"
    ends_merging = later.task == "git:commit" or "--continue" in later.options
    if failed.task in _MERGING and "CONFLICT" in error and ends_merging:
        return "same"
    if later.task != failed.task:
        return "other"
    if later.task in _ANY_ARGUMENTS:
        return "same"
    if later.task.endswith((" install", " add")):
        return "same" if later.targets == failed.targets else "related"
    if later.targets != failed.targets and later.task in _INTERPRETERS:
        return "other"
    if later.options != failed.options:
        return "related"
    if _covers(later.targets, failed.targets) or all(target in error for target in later.targets):
        return "same"
    # A part of what failed may well be the part that mattered.
    return "related" if _covers(failed.targets, later.targets) else "other"


def _covers(wide: frozenset[str], narrow: frozenset[str]) -> bool:
    """Whether each of the `narrow` targets is in one of the `wide` ones. Having none means the whole project."""
    if not wide or not narrow:
        return not wide
    return all(
        any(inner == outer or inner.startswith((f"{outer}/", f"{outer}::")) for outer in wide) for inner in narrow
    )


def _runs_in(line: str) -> list[_Run]:
    runs = []
    folder = ""
    for step in steps_of(line):
        if step.program == "cd" and step.arguments:
            folder = _last_part(step.arguments[-1])
        is_work = step.program not in _LOOKING or (step.program == "sed" and "-i" in step.arguments)
        if is_work and _IDLE_OPTIONS.isdisjoint(step.arguments):
            runs.append(_run_of(step, folder))
    return runs


def _run_of(step: Step, folder: str) -> _Run:
    # A script that is run by its path has "sh" as its program.
    task = _last_part(step.word) if step.program == "sh" else step.program
    arguments = [word for word in step.arguments if ">" not in word and not word.isdecimal()]
    runs_module = task in ("python", "py") and arguments[:1] == ["-m"]
    if runs_module:
        del arguments[0]
    operands = [word for word in arguments if not word.startswith("-")]
    if operands and (runs_module or task in _LAUNCHERS):
        task = operands.pop(0)
    elif ":" in task or (task in _SCRIPT_RUNNERS and operands[:1] == ["run"]):  # "npm run test" is "npm test".
        del operands[:1]
    if operands and task in _WITH_SUBCOMMANDS:
        task = f"{task} {operands.pop(0)}"
    targets = {operand.removeprefix("./").rstrip("/") for operand in operands if operand not in _WHOLE_PROJECT}
    options = {word for word in arguments if word.startswith("-") and not _HARMLESS_OPTION.fullmatch(word)}
    return _Run(task, folder, frozenset(targets), frozenset(options))


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
