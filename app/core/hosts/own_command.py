"""Finds where a shell command runs Memory Calendar, as opposed to naming it, say as a folder or in a message."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

PROGRAM_NAME = "memory-calendar"
PROGRAM = re.compile(rf"(?:^|[/\\]){PROGRAM_NAME}(?:\.exe)?$")
TOKEN = re.compile(
    r"""
      (?P<separator> \$\( | [|;&()`\n] )
    | (?> (?: "(?>(?:\\.|[^"\\])*)" | '[^']*+' | \\\n | [^\s|;&()`] )+ )  # a word, parts of which may be quoted
    """,
    re.VERBOSE | re.DOTALL,
)
# These may stand before the program that a command runs.
PREFIX_WORD = re.compile(
    r"""
      \w+ = .* | -.* | \d+[smh]? | [!{\\]?      # a variable, an option, a time limit, or a sign
    | if | then | else | elif | while | until | do
    | sudo | env | exec | command | time | timeout | nice | nohup | xargs | watch | wsl
    | uvx? | tool | pipx | poetry | pdm | conda | run
    """,
    re.VERBOSE | re.DOTALL,
)
# The word after one of these is no program.
OPTIONS_WITH_VALUE = ("--from", "--with", "--project", "--directory", "--package", "--spec", "--python", "-C", "-u")
# The word after one of these may be a whole command.
SHELL_OPTIONS = ("-c", "-lc", "-ic", "-Command", "/c", "eval")
# The first argument of this form is taken as the subcommand.
SUBCOMMAND = re.compile(r"[a-z][a-z-]*")
# How deeply commands inside commands, as in `bash -c "…"` or `$(…)`, are searched.
MAX_NESTING = 3


class OwnCommand(NamedTuple):
    subcommand: str
    arguments: list[str]


def own_commands(command_line: str, nesting: int = 0) -> Iterator[OwnCommand]:
    """Yield each use of one of our subcommands."""
    if PROGRAM_NAME not in command_line or nesting > MAX_NESTING:
        return
    for words in simple_commands(command_line):
        arguments = _own_arguments(words)
        # For a command in the `tree` group, the subcommand is the word after "tree".
        if arguments[:1] == ["tree"] and len(arguments) > 1:
            del arguments[0]
        for position, word in enumerate(arguments):
            if SUBCOMMAND.fullmatch(word):
                yield OwnCommand(word, arguments[position + 1 :])
                break
        for previous, word in pairwise(["", *words]):
            if previous in SHELL_OPTIONS or "$(" in word:
                yield from own_commands(word, nesting + 1)


def simple_commands(command_line: str) -> Iterator[list[str]]:
    """Yield the words of each command in a list or a pipeline, without the quotes around them."""
    words: list[str] = []
    for token in TOKEN.finditer(command_line):
        if token["separator"]:
            yield words
            words = []
        else:
            word = token[0].strip()
            is_quoted = word[0] in "'\"" and word[0] == word[-1]
            words.append(word[1:-1] if is_quoted else word)
    yield words


def _own_arguments(words: list[str]) -> list[str]:
    """Return a command's arguments if its program is ours, and otherwise none."""
    for position, (previous, word) in enumerate(pairwise(["", *words])):
        if previous in OPTIONS_WITH_VALUE or PREFIX_WORD.fullmatch(word):
            continue
        return words[position + 1 :] if PROGRAM.search(word) else []
    return []
