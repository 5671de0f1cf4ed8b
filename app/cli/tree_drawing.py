"""The memory tree, drawn for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from app.cli.output import styled
from app.core.i18n import _
from app.core.results.topics import Topic, topics_of
from app.core.results.tree import NoteInfo, stage_names
from app.core.text.tags import one_line

LEAVES = {"green": ("●", "green"), "yellow": ("◆", "yellow"), "withered": ("○", "red"), "soil": ("·", "bright_black")}
"""A shape as well as a colour, for pipes and for people who cannot tell the colours apart."""
CROWN_ROWS = (3, 7, 11, 13, 15, 15, 13, 9)
SHOWN_PER_BOUGH = 30
TITLE_CHARS = 60


def draw(notes: Sequence[NoteInfo], day: date) -> Iterator[str]:
    living = [note for note in notes if note.stage != "soil"]
    fallen = [note for note in notes if note.stage == "soil"]
    boughs = topics_of(living)
    counts = Counter(note.stage for note in notes)
    yield from _crown([note for bough in boughs for note in bough.notes], len(fallen))
    yield ""
    yield styled(f"{_('Memory tree')} · {day}", bold=True)
    yield "  ".join(f"{_leaf(stage)} {name} {counts[stage]}" for stage, name in stage_names().items())
    boughs += [Topic(stage_names()["soil"], fallen)] if fallen else []
    for bough in boughs:
        fork, stem = ("└─", "   ") if bough is boughs[-1] else ("├─", "│  ")
        yield f"{fork} {styled(bough.name or _('Other'), bold=True)} {styled(str(len(bough.notes)), dim=True)}"
        lines = [_line(note, day) for note in sorted(bough.notes, key=lambda n: -n.confidence)[:SHOWN_PER_BOUGH]]
        if (more := len(bough.notes) - len(lines)) > 0:
            lines.append(styled(_("{count} more; `tree scan` lists them all").format(count=more), dim=True))
        yield from (f"{stem}{'└─' if n == len(lines) else '├─'} {line}" for n, line in enumerate(lines, 1))


def _crown(notes: Sequence[NoteInfo], fallen: int) -> Iterator[str]:
    """A leaf per note, or an even sample of them."""
    scale = min((len(notes) / sum(CROWN_ROWS)) ** 0.5, 1)
    count = round(len(CROWN_ROWS) * scale) or bool(notes)
    rows = [CROWN_ROWS[int((row + 0.5) * len(CROWN_ROWS) / count)] for row in range(count)]
    shown = min(len(notes), sum(CROWN_ROWS))
    middle = max(CROWN_ROWS) + 2
    done = 0
    for row in range(len(rows)):
        end = round(shown * sum(rows[: row + 1]) / sum(rows))
        leaves = [_leaf(notes[n * len(notes) // shown].stage) for n in range(done, end)]
        yield " " * (middle - len(leaves) + 1) + " ".join(leaves)
        done = end
    yield from (" " * (middle - 1) + part for part in ("\\|/", " |"))
    yield " " * (middle - 9) + "________/|\\________"
    if fallen:
        yield " " * (middle - min(fallen, 9) + 1) + " ".join([_leaf("soil")] * min(fallen, 9))


def _leaf(stage: str) -> str:
    shape, colour = LEAVES[stage]
    return styled(shape, fg=colour)


def _line(note: NoteInfo, day: date) -> str:
    facts = [note.id]
    if note.archived:
        facts.append(_("archived"))
    elif note.archive_on and note.archive_on <= day + timedelta(days=7):
        facts.append(_("fades on {day}").format(day=note.archive_on))
    title = styled(one_line(note.title, TITLE_CHARS))
    details = styled(" · ".join(facts), dim=True)
    return f"{_leaf(note.stage)} {note.confidence:.2f} {note.priority or '--'} {title}  {details}"
