"""The memory tree, drawn for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

from app.cli.output import styled
from app.core.i18n import _
from app.core.results.topics import Topic, topics_of
from app.core.results.tree import NoteInfo, stage_names
from app.core.text.tags import one_line


class LeafStyle(NamedTuple):
    """How a stage is drawn. The shape serves in pipes, and for people who cannot tell the colours apart."""

    shape: str
    colour: str


# By a note's stage, from the highest confidence to the lowest. Notes at "soil" are drawn as fallen leaves.
LEAF_STYLES = {
    "green": LeafStyle("●", "green"),
    "yellow": LeafStyle("◆", "yellow"),
    "withered": LeafStyle("○", "red"),
    "soil": LeafStyle("·", "bright_black"),
}
# The number of leaves in each row of a full crown, from the top down.
CROWN_ROWS = (3, 7, 11, 13, 15, 15, 13, 9)
MAX_CROWN_LEAVES = sum(CROWN_ROWS)
MAX_FALLEN_LEAVES = 9
TRUNK_COLUMN = max(CROWN_ROWS) + 2
TRUNK_LINES = ("\\|/", "|", "________/|\\________")
MAX_NOTES_PER_TOPIC = 30
MAX_TITLE_CHARS = 60
# A note that will be archived within this time is listed with the day on which that happens.
FADING_NOTICE = timedelta(days=7)


def draw(notes: Sequence[NoteInfo], day: date) -> Iterator[str]:
    """Yield the lines of a picture of the tree, then its legend, and then an outline of the notes by topic."""
    living = [note for note in notes if note.stage != "soil"]
    fallen = [note for note in notes if note.stage == "soil"]
    topics = topics_of(living)
    yield from _picture(topics, len(fallen))
    yield ""
    yield styled(f"{_('Memory tree')} · {day}", bold=True)
    yield _legend(notes)
    if fallen:
        topics.append(Topic(stage_names()["soil"], fallen))
    for topic in topics:
        yield from _topic_outline(topic, day, is_last=topic is topics[-1])


def _picture(topics: Sequence[Topic], fallen_count: int) -> Iterator[str]:
    """Yield the crown, the trunk, and the fallen leaves under it."""
    notes: list[NoteInfo] = []
    for topic in topics:
        notes += topic.notes
    yield from _crown(notes)
    for line in TRUNK_LINES:
        yield " " * (TRUNK_COLUMN - len(line) // 2) + line
    if fallen_count:
        yield _leaf_row(["soil"] * min(fallen_count, MAX_FALLEN_LEAVES))


def _crown(notes: Sequence[NoteInfo]) -> Iterator[str]:
    """Yield the rows of the crown, with a leaf for each note, or for an even sample if there are too many."""
    if not notes:
        return
    leaf_count = min(len(notes), MAX_CROWN_LEAVES)
    stages = [notes[index * len(notes) // leaf_count].stage for index in range(leaf_count)]
    widths = _row_widths(leaf_count)
    start = 0
    for width_so_far in accumulate(widths):
        end = round(leaf_count * width_so_far / sum(widths))
        yield _leaf_row(stages[start:end])
        start = end


def _row_widths(leaf_count: int) -> list[int]:
    """Return the relative widths of a crown's rows. A smaller crown has fewer rows, and keeps the shape."""
    # The leaves fill an area, so the height grows with the square root of their number.
    scale = (leaf_count / MAX_CROWN_LEAVES) ** 0.5
    row_count = max(round(len(CROWN_ROWS) * scale), 1)
    # Cut the full crown into `row_count` equal bands, and take the width at the middle of each.
    return [CROWN_ROWS[int((row + 0.5) * len(CROWN_ROWS) / row_count)] for row in range(row_count)]


def _leaf_row(stages: Sequence[str]) -> str:
    """Return a row of leaves, centred on the trunk."""
    indent = " " * (TRUNK_COLUMN - len(stages) + 1)
    return indent + " ".join(_leaf(stage) for stage in stages)


def _leaf(stage: str) -> str:
    style = LEAF_STYLES[stage]
    return styled(style.shape, fg=style.colour)


def _legend(notes: Sequence[NoteInfo]) -> str:
    counts = Counter(note.stage for note in notes)
    return "  ".join(f"{_leaf(stage)} {name} {counts[stage]}" for stage, name in stage_names().items())


def _topic_outline(topic: Topic, day: date, *, is_last: bool) -> Iterator[str]:
    """Yield a topic's heading, and its strongest notes below it."""
    name = styled(topic.name or _("Other"), bold=True)
    count = styled(str(len(topic.notes)), dim=True)
    yield f"{_connector(is_last)} {name} {count}"

    strongest_first = sorted(topic.notes, key=lambda note: note.confidence, reverse=True)
    lines = [_note_line(note, day) for note in strongest_first[:MAX_NOTES_PER_TOPIC]]
    hidden_count = len(topic.notes) - len(lines)
    if hidden_count:
        lines.append(styled(_("{count} more; `tree scan` lists them all").format(count=hidden_count), dim=True))
    indent = "   " if is_last else "│  "
    for number, line in enumerate(lines, 1):
        yield f"{indent}{_connector(is_last=number == len(lines))} {line}"


def _connector(is_last: bool) -> str:
    return "└─" if is_last else "├─"


def _note_line(note: NoteInfo, day: date) -> str:
    facts = [note.id]
    if note.archived:
        facts.append(_("archived"))
    elif note.archive_on and note.archive_on <= day + FADING_NOTICE:
        facts.append(_("fades on {day}").format(day=note.archive_on))
    priority = note.priority or "--"
    title = styled(one_line(note.title, MAX_TITLE_CHARS))
    details = styled(" · ".join(facts), dim=True)
    return f"{_leaf(note.stage)} {note.confidence:.2f} {priority} {title}  {details}"
