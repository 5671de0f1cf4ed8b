"""Reads from a command line what its exit code and its output can be trusted to mean."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from app.core.hosts.own_command import MAX_NESTING, OPTIONS_WITH_VALUE, PREFIX_WORD, SHELL_OPTIONS, simple_commands
from app.core.text.vocabulary import word_set

# These exit with 1 to answer "no".
QUESTIONS = word_set("""
    grep egrep fgrep zgrep rg ag ack findstr select-string diff cmp test [ [[ which where type pgrep pidof lsof
    git:diff git:grep git:check-ignore git:merge-base git:config npm:outdated
""")
# These build, test or run something, so an error in their output is their own. Other programs may only be showing one.
RUNNERS = word_set("""
    python py pytest tox nox pip mypy pyright ruff flake pylint alembic django-admin sync add
    node npm npx pnpm yarn bun bunx deno tsc tsx ts-node jest vitest mocha eslint vite next playwright
    cargo rustc go golangci-lint make cmake ctest ninja bazel just gcc g++ cc c++ clang clang++
    java javac mvn mvnw gradle gradlew dotnet swift xcodebuild flutter dart ruby bundle rake rspec php phpunit composer
    mix terraform docker:build docker:run bash sh
    git:push git:pull git:fetch git:clone git:merge git:rebase git:commit git:cherry-pick git:revert git:checkout
    git:switch git:apply
""")
SHELLS = word_set("bash sh zsh pwsh powershell cmd")
COMMITTERS = word_set("git:commit git:ci git:cherry-pick git:revert git:rebase git:merge")
# These show the id of a commit that was made quietly.
LISTERS = word_set("git:log git:show")
FILE_PRINTERS = word_set("cat type get-content head tail sed grep rg")
# These show stored text, which may hold the output of an earlier commit.
PRINTERS = FILE_PRINTERS | word_set("echo printf git:log git:show git:diff")
# These are named with their subcommand, as in "git:diff". Only some subcommands of npm are.
PROGRAMS_WITH_SUBCOMMANDS = word_set("git docker")
GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree")
_WINDOWS_SUFFIX = re.compile(r"\.(?:exe|cmd|bat)$")
_HERE_DOCUMENT = re.compile(
    r"""
    <<-? [ ]? ["']? (?P<end> \w+ ) ["']? (?P<rest_of_line> [^\n]{0,500}+ ) \n
    .*? (?: ^ \t* (?P=end) $ | \Z )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A redirection such as "2>&1", whose "&" does not end a command.
_JOINED_STREAMS = re.compile(r">&[\d-]|&>")
# After one of these, the exit code no longer tells how the commands before it ended.
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_WRITES_FILE = re.compile(r"> *(?!/dev/null)[\w./$~\"']|\btee\b")
_QUOTES = "\"'"
MAX_SUBJECTS = 64


class Command(Struct, omit_defaults=True, gc=False):
    """What is known of a command line. It is saved with a log's read position, so it holds no text."""

    # Whether its last program is one of the `QUESTIONS`.
    is_question: bool = False
    # Whether it has one of the `RUNNERS` whose exit code may be lost, as in `pytest | tail`.
    may_hide_failure: bool = False
    may_commit: bool = False
    # If it also has one of the `PRINTERS`: the checksums of the subjects that its own commits can have.
    subjects: list[int] | None = None
    # If `git log` or `git show` follows its commits: the checksums of their whole subjects.
    listed_subjects: tuple[int, ...] = ()


class Step(NamedTuple):
    """One program in a command line."""

    # Its plain name, such as "python" or "git:diff". A script that is run by its path is named "sh".
    program: str
    arguments: list[str]
    # The program as it was typed.
    word: str = ""


def steps_of(command_line: str) -> list[Step]:
    return list(_steps(_JOINED_STREAMS.sub(">", _without_here_documents(command_line))))


def read_command(command_line: str) -> Command:
    plain = _without_here_documents(command_line)
    steps = steps_of(plain)
    if not steps:
        return Command()
    programs = [step.program for step in steps]
    command = Command(
        is_question=programs[-1] in QUESTIONS,
        may_hide_failure=_may_hide_failure(steps, plain),
        may_commit=not COMMITTERS.isdisjoint(programs),
    )
    if command.may_commit and any(map(_shows_file, steps)):
        subjects = _possible_subjects(steps, command_line)
        command.subjects = None if subjects is None else [subject_checksum(subject) for subject in subjects]
    if "git:commit" in programs and not LISTERS.isdisjoint(programs[programs.index("git:commit") :]):
        commits = [step for step in steps if step.program == "git:commit" and "--dry-run" not in step.arguments]
        command.listed_subjects = tuple(map(whole_subject_checksum, _possible_subjects(commits, command_line) or ()))
    return command


def subject_checksum(subject: str) -> int:
    """Return a checksum of the first word only, because the shell or a hook may have changed the rest."""
    first_word = subject.strip().lstrip(_QUOTES).partition(" ")[0]
    return crc32(first_word.rstrip(_QUOTES).encode(errors="replace"))


def whole_subject_checksum(subject: str) -> int:
    return crc32(subject.strip().encode(errors="replace"))


def _without_here_documents(command_line: str) -> str:
    return _HERE_DOCUMENT.sub(r"\g<rest_of_line>", command_line) if "<<" in command_line else command_line


def _may_hide_failure(steps: list[Step], command_line: str) -> bool:
    if not any(step.program in RUNNERS for step in steps[:-1]) or not _HIDES_EXIT_CODE.search(command_line):
        return False
    # An error in a file that is shown may be old, unless the same command line has written its output to a file.
    shows_file = any(_shows_file(step) for step in steps if step.program in FILE_PRINTERS)
    return not shows_file or _WRITES_FILE.search(command_line) is not None


def _steps(command_line: str, nesting: int = 0) -> Iterator[Step]:
    for words in simple_commands(command_line):
        step = _step_of(words)
        if not step:
            continue
        is_shell = step.program in SHELLS and any(word in SHELL_OPTIONS for word in step.arguments[:-1])
        if is_shell and nesting < MAX_NESTING:
            yield from _steps(step.arguments[-1], nesting + 1)
        else:
            yield step


def _step_of(words: list[str]) -> Step | None:
    """Return the program that the words run, without what stands before it, such as `sudo` or `uv run`."""
    if words[:2] == ["command", "-v"]:
        return Step("which", words[2:])
    previous = ""
    for position, word in enumerate(words):
        if word.startswith("#"):
            return None
        if previous not in OPTIONS_WITH_VALUE and not PREFIX_WORD.fullmatch(word):
            arguments = words[position + 1 :]
            return Step(_program_name(word, arguments), arguments, word)
        previous = word
    return None


def _program_name(word: str, arguments: list[str]) -> str:
    if word.startswith(("./", ".\\")) or word.endswith((".sh", ".py", ".ps1")):
        return "sh"
    file_name = word.replace("\\", "/").rpartition("/")[2].lower()
    name = _WINDOWS_SUFFIX.sub("", file_name).rstrip("0123456789.")  # without a version, as in "python3.12"
    if name in PROGRAMS_WITH_SUBCOMMANDS or (name == "npm" and arguments[:1] == ["outdated"]):
        return f"{name}:{_subcommand(arguments)}"
    return name


def _subcommand(arguments: list[str]) -> str:
    previous = ""
    for word in arguments:
        if previous not in GIT_OPTIONS_WITH_VALUE and not word.startswith("-"):
            return word
        previous = word
    return ""


def _shows_file(step: Step) -> bool:
    """Whether the step may print the output of an earlier command. A filter such as `tail -3` names no file."""
    if step.program not in PRINTERS:
        return False
    if step.program in ("echo", "printf"):
        return any("[" in word for word in step.arguments)
    if step.program.startswith("git:"):
        return "--oneline" not in step.arguments and "--stat" not in step.arguments
    operands = [word for word in step.arguments if not word.startswith(("-", ">", "2>")) and not word.isdecimal()]
    takes_pattern = step.program in ("sed", "grep", "rg")
    return len(operands) > takes_pattern


def _possible_subjects(steps: list[Step], command_line: str) -> list[str] | None:
    """Return the first lines of the commits' messages, or None if some message is not in the command line."""
    texts = []
    for step in steps:
        if step.program in COMMITTERS:
            messages = _messages(step.arguments)
            if not messages or "$" in messages[0]:
                return _here_document_subjects(command_line)
            texts.append(messages[0])
    return [text.strip().partition("\n")[0] for text in texts[:MAX_SUBJECTS]]


def _messages(arguments: list[str]) -> list[str]:
    """Return the words that follow an option such as "-m", "-am" or "--message"."""
    return [
        word
        for option, word in pairwise(arguments)
        if option == "--message" or (option.startswith("-") and option.endswith("m"))
    ]


def _here_document_subjects(command_line: str) -> list[str] | None:
    first_lines = [document[0].split("\n")[1] for document in _HERE_DOCUMENT.finditer(command_line)]
    return first_lines[:MAX_SUBJECTS] or None
