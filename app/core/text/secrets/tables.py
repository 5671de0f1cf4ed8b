"""Finds secrets by the heading above them: in Markdown, CSV, aligned text, SQL's INSERT and Kubernetes manifests."""

import re
from collections.abc import Iterator
from functools import partial

from app.core.text.secrets import named_values
from app.core.text.secrets.appearance import Appearance, appearance_of
from app.core.text.secrets.connectors import Certainty
from app.core.text.secrets.finder import Finder, Secret, compiled, text_before
from app.core.text.secrets.names import Name, Role, classify_name
from app.core.text.secrets.values import MAX_EXAMINED_CHARS, is_harmless

# The words that the heading of a column of secrets may contain.
_CUES = ("pass", "pw", "secret", "token", "key", "密码", "口令", "密钥")
# The rest of a heading after its cue, up to a separator or the end of the line.
_END_OF_HEADING = r"""[a-z_]{0,12} ["*`]{0,2} (?: [ ]?[|│,，;)\t\r\n] | [ ]{2} )"""
# The separators of cells. The first that a line of headings contains is the table's.
_SEPARATORS = (r"[|│]", r"\t", r"[,，]", r";", r"[ ]{2,}", r"[ ]")
# A whole heading: a few words, or nothing.
_HEADING = r"(?:[\w#][\w #/()（）-]{0,24})?"
# Rules out most lines of prose and code before they are split into cells.
_NOT_IN_HEADINGS = r"[.:=!?{}<>\[\]。：]"
# A table with one of these headings lists logins, so even a plain word in it is a password.
_LOGIN_HEADING = r"(?i)user|login|account|mail|host|用户|账号|账户|帐号"
# The part of a heading to classify: a final Chinese word for "password" or "key", or a whole English heading.
_NAME_IN_HEADING = r"密码$|口令$|密钥$|^[A-Za-z][\w -]*$"
# A line that only draws a border, such as |---|---|.
_RULE = r"[-+=:|─┼├┤┌┬┐ \r]+"
# The "user / " of a cell such as `user / password`.
_USER_NAME_IN_CELL = r"[\w.@-]{1,40} / "
_CELL_PADDING = " \r\"'`"

_INSERT = r"""(?x) insert [ ] into [ ] \S{1,80} [ ]? \( (?P<columns> [^()]{1,500} ) \) \s{0,20} values"""
_INSERTED_ROW = r"""(?x) [\s,]{0,20} \( (?P<row> (?: '[^'\n]{0,200}' | \(\) | [^'()] ){1,500} ) \)"""
_INSERTED_VALUE = r"'[^']*'|[^',\s][^',]*"

# The indented lines under `data:` or `stringData:` in a Kubernetes Secret.
_MANIFEST_DATA = r"""(?x)
    kind:[ ]Secret \r?\n (?: (?!---|kind:) [^\n]{0,200} \n ){0,20}?
    (?:data|stringData): \r? (?P<entries> (?: \n[ ] [^\n]* )+ )
"""
_MANIFEST_VALUE = r"""\n +[\w.-]+: ["']?([^\s"']+)"""

# Longer lines are not a table's.
_MAX_LINE_CHARS = 400
_MAX_HEADING_WORDS = 3


def _find_in_columns(heading_pattern: str, text: str, lowered: str) -> Iterator[Secret]:
    if "\n" not in text and "insert into" not in lowered:
        return
    if first_heading := compiled(heading_pattern).search(lowered):
        yield from _find_in_tables(first_heading, text)
        yield from _find_in_inserts(text, lowered)


def _find_in_tables(first_heading: re.Match[str], text: str) -> Iterator[Secret]:
    position = first_heading.start()
    while cue := first_heading.re.search(first_heading.string, position):
        line_start = cue.start() - len(text_before(text, cue.start(), _MAX_LINE_CHARS).rpartition("\n")[2])
        line_end = text.find("\n", cue.start())
        if line_end < 0:
            return
        position = line_end
        if line_end - line_start < _MAX_LINE_CHARS:
            secrets, position = _read_table(text, line_start, line_end)
            yield from secrets


def _read_table(text: str, line_start: int, line_end: int) -> tuple[list[Secret], int]:
    """Returns the secrets under a line that may hold headings, and the end of the last line that was read."""
    line = text[line_start:line_end]
    if compiled(_NOT_IN_HEADINGS).search(line):
        return [], line_end
    separator = next((pattern for pattern in _SEPARATORS if compiled(pattern).search(line.strip())), None)
    if separator is None:
        return [], line_end
    headings = [text[start:end].strip("*") for start, end in _cells(text, line_start, line_end, separator)]
    columns = _secret_columns(headings)
    if not columns or not _is_first_row(text, line_start, line_end, separator):
        return [], line_end
    lists_logins = compiled(_LOGIN_HEADING).search(line)
    # Words with single spaces between them are more often prose or code.
    is_doubtful = separator == _SEPARATORS[-1]
    if is_doubtful and not lists_logins:
        return [], line_end

    certainty = Certainty.STATED if lists_logins and not is_doubtful else Certainty.POSITIONAL
    secrets = []
    while row := compiled(r"\n([^\n]+)").match(text, line_end):
        if not compiled(_RULE).fullmatch(row[1]):
            cells = _cells(text, row.start(1), row.end(1), separator)
            if len(cells) != len(headings):
                break
            for index, name in columns.items():
                start, end = cells[index]
                if user_name := compiled(_USER_NAME_IN_CELL).match(text, start, end):
                    start = user_name.end()
                if _is_secret_cell(text[start:end], name, certainty):
                    secrets.append(Secret(start, end, name.kind))
        line_end = row.end()
    return secrets, line_end


def _is_first_row(text: str, line_start: int, line_end: int, separator: str) -> bool:
    """Returns whether a line begins a table: it has a rule under it, or not as many cells as the line above."""
    next_line = text[line_end + 1 : line_end + _MAX_LINE_CHARS].partition("\n")[0]
    if compiled(_RULE).fullmatch(next_line):
        # A +---+ rule also ends a table, so it counts only if a row follows it.
        return not next_line.startswith("+") or text.startswith("\n|", line_end + 1 + len(next_line))
    previous_line = text_before(text, max(0, line_start - 1), _MAX_LINE_CHARS).rpartition("\n")[2]
    cell_count = len(compiled(separator).split(text[line_start:line_end]))
    return cell_count != len(compiled(separator).split(previous_line)) and not compiled(_RULE).fullmatch(previous_line)


def _cells(text: str, line_start: int, line_end: int, separator: str) -> list[tuple[int, int]]:
    """Returns the range of each cell of a line, without its padding and quotes."""
    line = text[line_start:line_end].rstrip(" \r")
    start = line_start + len(line) - len(line.lstrip(" "))
    line_end = line_start + len(line)
    cells = []
    for border in compiled(separator).finditer(text, start, line_end):
        cells.append(_without_padding(text, start, border.start()))
        start = border.end()
    cells.append(_without_padding(text, start, line_end))
    return cells


def _without_padding(text: str, start: int, end: int) -> tuple[int, int]:
    unpadded_start = end - len(text[start:end].lstrip(_CELL_PADDING))
    return unpadded_start, unpadded_start + len(text[start:end].strip(_CELL_PADDING))


def _secret_columns(headings: list[str]) -> dict[int, Name]:
    """Returns the names of the columns that can hold secrets, by index. A line that is not all headings has none."""
    for heading in headings:
        if not compiled(_HEADING).fullmatch(heading) or len(heading.split()) > _MAX_HEADING_WORDS:
            return {}
    columns = {}
    for index, heading in enumerate(headings):
        name_text = compiled(_NAME_IN_HEADING).search(heading)
        name = classify_name(name_text[0]) if name_text else None
        if name and name.role is not Role.PIN:
            columns[index] = name
    # A line of code such as `user, password,` has an empty cell at one end only.
    has_two_headings = sum(map(bool, headings)) >= 2
    is_code = bool(headings[0]) != bool(headings[-1])
    return columns if has_two_headings and not is_code else {}


def _is_secret_cell(cell: str, name: Name, certainty: Certainty) -> bool:
    if " " in cell or not cell.isascii() or cell.startswith("("):
        return False
    return named_values.is_secret(cell[:MAX_EXAMINED_CHARS], name, certainty, quoted=False)


def _find_in_inserts(text: str, lowered: str) -> Iterator[Secret]:
    for insert in compiled(_INSERT).finditer(lowered):
        headings = [column.strip(' \n`"[]') for column in insert["columns"].split(",")]
        columns = _secret_columns(headings)
        position = insert.end()
        while columns and (row := compiled(_INSERTED_ROW).match(text, position)):
            position = row.end()
            yield from _secrets_in_inserted_row(row, columns)


def _secrets_in_inserted_row(row: re.Match[str], columns: dict[int, Name]) -> Iterator[Secret]:
    inserted_values = compiled(_INSERTED_VALUE).finditer(row.string, row.start("row"), row.end("row"))
    for index, value in enumerate(inserted_values):
        name = columns.get(index)
        if name and value[0].startswith("'") and _is_secret_cell(value[0][1:-1], name, Certainty.STATED):
            yield Secret(value.start() + 1, value.end() - 1, name.kind)


def _find_in_manifests(text: str, _lowered: str) -> Iterator[Secret]:
    """Finds the values of a Kubernetes Secret that could be a password or a key, whatever their names."""
    for data in compiled(_MANIFEST_DATA).finditer(text):
        for entry in compiled(_MANIFEST_VALUE).finditer(text, data.start("entries"), data.end("entries")):
            value = entry[1][:MAX_EXAMINED_CHARS]
            if appearance_of(value) >= Appearance.WEAK_PASSWORD and not is_harmless(value):
                yield Secret(entry.start(1), entry.end(1), "secret")


# Each finder by its cue: a string that the lower-cased text must contain for the finder to run.
FINDERS: dict[str, Finder] = {
    **{cue: partial(_find_in_columns, f"(?x){cue}{_END_OF_HEADING}") for cue in _CUES},
    "kind: secret": _find_in_manifests,
}
