"""Printing for people and for programs. Users' text never becomes an escape sequence or markup."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime

import click

from app.core.errors import Problem
from app.core.records import TextRange
from app.core.results import Progress, as_json

_CONTROLS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"} | {0x7F: 0x2421}
_CONTROLS |= dict.fromkeys((*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)), 0xFFFD)
PROGRESS_AFTER_SECONDS = 0.3


def printable(text: str) -> str:
    """Control characters as visible signs."""
    return text.replace("\r\n", "\n").translate(_CONTROLS)


def say(text: str = "", **style: object) -> None:
    """`style` is for `click.style`, and applies only on a terminal."""
    click.echo(styled(text, **style))


def styled(text: str, **style: object) -> str:
    return click.style(printable(text), **style) if style else printable(text)  # type: ignore[arg-type]


def marked(text: str, marks: Sequence[TextRange], **style: object) -> str:
    pieces = []
    done = 0
    for start, end in marks:
        pieces += [styled(text[done:start], **style), styled(text[start:end], fg="yellow", bold=True)]
        done = end
    return "".join(pieces) + styled(text[done:], **style)


def print_json(value: object) -> None:
    """One line of UTF-8, whatever the console's encoding."""
    click.echo(without_controls(as_json(value).encode(errors="replace")))


def without_controls(json_text: bytes) -> bytes:
    """JSON leaves the second range of control characters unescaped, and terminals obey them."""
    return re.sub(rb"\xc2[\x80-\x9f]", lambda match: b"\\u00%02x" % match[0][1], json_text)


def when(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned on a terminal; elsewhere, a line per row with tabs between the cells."""
    listed = [list(row) for row in rows]
    if not sys.stdout.isatty():
        for row in (headings, *listed):
            say("\t".join(" ".join(str(cell).split()) for cell in row))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(headings):
        is_count = all(isinstance(row[column], int) for row in listed)
        drawn.add_column(Text(heading), justify="right" if is_count else "left", overflow="fold")
    for row in listed:
        drawn.add_row(*(Text(f"{cell:,}" if isinstance(cell, int) else printable(str(cell))) for cell in row))
    Console().print(drawn)


def print_problems(problems: Iterable[Problem], err: bool = False) -> None:
    for problem in problems:
        text = printable(f"{problem.path}: {problem.reason} {problem.remedy}".rstrip())
        click.echo(f"{click.style('!', fg='yellow', bold=True)} {text}", err=err)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[Progress], None] | None]:
    """A bar on a terminal, once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    began = time.monotonic()
    update: Callable[[Progress], None] | None = None

    def show(progress: Progress) -> None:
        nonlocal update
        if not update and time.monotonic() - began > PROGRESS_AFTER_SECONDS:
            from rich.console import Console
            from rich.progress import Progress as Bar

            bar = stack.enter_context(Bar(console=Console(stderr=True), transient=True, redirect_stdout=False))
            task = bar.add_task(label)
            update = lambda now: bar.update(task, completed=now.done, total=now.total)  # noqa: E731
        if update:
            update(progress)

    with ExitStack() as stack:
        yield show
