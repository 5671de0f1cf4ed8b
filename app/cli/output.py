"""Printing for people and for programs. Users' text never becomes an escape sequence or markup."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime

import click

from app.core.errors import Problem
from app.core.i18n import _
from app.core.operations.memory import ProgressCallback
from app.core.records import TextRange
from app.core.results import PinPlace, Progress, as_json

# Work that ends sooner than this shows no progress bar.
PROGRESS_AFTER_SECONDS = 0.3
# A C1 control character (U+0080 to U+009F) in UTF-8. Its second byte equals its code point.
_C1_CONTROL_IN_UTF8 = re.compile(rb"\xc2([\x80-\x9f])")


def _control_signs() -> dict[int, str]:
    """Return a table for `str.translate` that gives a visible sign for each character that a terminal would obey."""
    signs = {}
    for code in range(ord(" ")):
        if chr(code) not in "\n\t":
            # Unicode's symbols for the control characters are in the same order as the characters.
            signs[code] = chr(ord("\N{SYMBOL FOR NULL}") + code)
    signs[ord("\N{DELETE}")] = "\N{SYMBOL FOR DELETE}"
    c1_controls = range(0x80, 0xA0)
    direction_overrides = range(0x202A, 0x202F)
    direction_isolates = range(0x2066, 0x206A)
    for codes in (c1_controls, direction_overrides, direction_isolates):
        signs |= dict.fromkeys(codes, "\N{REPLACEMENT CHARACTER}")
    return signs


_CONTROL_SIGNS = _control_signs()


def printable(text: str) -> str:
    """Return the text with visible signs in place of its control characters."""
    return text.replace("\r\n", "\n").translate(_CONTROL_SIGNS)


def say(text: str = "", **style: object) -> None:
    """Print a line. `style` is for `click.style`, and applies only on a terminal."""
    click.echo(styled(text, **style))


def styled(text: str, **style: object) -> str:
    """Return the text made printable, within the escape sequences that `click.style` gives for `style`."""
    if not style:
        return printable(text)
    return click.style(printable(text), **style)  # type: ignore[arg-type]


def highlighted(text: str, marks: Sequence[TextRange], **style: object) -> str:
    """Return the text with the marked ranges in bold yellow, and the rest in `style`."""
    pieces = []
    position = 0
    for start, end in marks:
        pieces.append(styled(text[position:start], **style))
        pieces.append(styled(text[start:end], fg="yellow", bold=True))
        position = end
    pieces.append(styled(text[position:], **style))
    return "".join(pieces)


def print_json(value: object) -> None:
    """Print one line of JSON in UTF-8, whatever the console's encoding."""
    json_text = as_json(value).encode(errors="replace")
    click.echo(escape_c1_controls(json_text))


def escape_c1_controls(json_text: bytes) -> bytes:
    """Escape the C1 control characters, which JSON leaves as they are and terminals obey."""
    return _C1_CONTROL_IN_UTF8.sub(lambda match: b"\\u%04x" % ord(match[1]), json_text)


def format_origin(origin: PinPlace) -> str:
    """Return the session that a pin came from, with the command that reads it from that place."""
    command = f"read {origin.package_id} --cursor {origin.cursor}"
    return _("from session {session}: {command}").format(session=origin.session_id, command=command)


def format_time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M")


def abbreviate_home(path: str) -> str:
    home = os.path.expanduser("~")
    return path.replace(home + os.sep, "~" + os.sep, 1)


def with_star(title: str, starred: bool) -> str:
    return f"★ {title}" if starred else title


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns on a terminal. Elsewhere, print a line per row with tabs between the cells."""
    if sys.stdout.isatty():
        _print_aligned_table(headings, rows)
        return
    _print_tab_separated(headings)
    for row in rows:
        _print_tab_separated(row)


def _print_tab_separated(row: Sequence[object]) -> None:
    # A tab or a line break inside a cell would break the format, so each run of white space becomes one space.
    cells = [" ".join(str(cell).split()) for cell in row]
    say("\t".join(cells))


def _print_aligned_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    # rich is slow to import, and most commands never need it.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(headings):
        is_count = all(isinstance(row[column], int) for row in rows)
        table.add_column(Text(heading), justify="right" if is_count else "left", overflow="fold")
    for row in rows:
        cells = [Text(_cell_text(cell)) for cell in row]
        table.add_row(*cells)
    Console().print(table)


def _cell_text(cell: object) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    return printable(str(cell))


def print_problems(problems: Iterable[Problem], err: bool = False) -> None:
    """Print a line for each problem. With `err`, the lines go to standard error."""
    sign = click.style("!", fg="yellow", bold=True)
    for problem in problems:
        text = f"{problem.path}: {problem.reason} {problem.remedy}".rstrip()
        click.echo(f"{sign} {printable(text)}", err=err)


@contextmanager
def progress_bar(label: str) -> Iterator[ProgressCallback | None]:
    """Give a callback that shows a bar once the work has taken a moment, or None if there is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    began = time.monotonic()
    update_bar: ProgressCallback | None = None

    def show(progress: Progress) -> None:
        nonlocal update_bar
        if not update_bar and time.monotonic() - began > PROGRESS_AFTER_SECONDS:
            update_bar = stack.enter_context(_visible_bar(label))
        if update_bar:
            update_bar(progress)

    with ExitStack() as stack:
        yield show


@contextmanager
def _visible_bar(label: str) -> Iterator[ProgressCallback]:
    """Show a bar on standard error, and give the callback that moves it."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label)
        yield lambda progress: bar.update(task, completed=progress.done, total=progress.total)
