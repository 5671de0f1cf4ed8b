"""Escapes one line of users' text, so that it holds no HTML, image, script link, comment or math.

A code span is left as it is, so every renderer must agree on where it starts and ends. Spans therefore lie within one
line, all other backticks are escaped, and so is anything that could take in a span's opening backtick.
"""

import re
from collections import defaultdict, deque

# A renderer that links bare URLs takes a backslash at the end of one into the link, which frees the character after
# it. So these characters, which can end a URL, are written as entities.
_ENTITIES = {"<": "&lt;", "`": "&#96;"}
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>#%$~=|&]")
# The escapes in the result of `escaped_line` that no renderer needs.
_NEEDLESS_ESCAPE = re.compile(
    r"""
    \\ (?: (?<=[A-Za-z0-9].) (?= _ [A-Za-z0-9] )  # an underscore inside a word
         | (?<![%=].) (?= [%=] (?! \\[%=] ) )     # these two are markup only in pairs
         | (?= > ) )                              # and this one only at the start of a line
    """,
    re.VERBOSE,
)
# A text that is the same in a code span for every renderer, even for one that takes it for prose.
_PLAIN_NAME = re.compile(r"(?!.*\]\()[\w.,/@+()\[\]-]+(?: [\w.,/@+()-]+)*")
_BACKTICKS = re.compile(r"`+")
_ESCAPE_OR_BACKTICKS = re.compile(r"\\`+|\\.|(?P<run>`+)")
# A "|" with all the backslashes before it. An odd number of them means that it is escaped.
_PIPE = re.compile(r"(?<!\\)(?P<backslashes>\\*+)\|")
_URL_START = re.compile(r"://|www\.|mailto:|xmpp:", re.IGNORECASE)
# Older renderers end emphasis, a link or a table's cell at these signs, even inside a code span.
_SPAN_BREAKER = re.compile(r"[*|]|~~|==|\]\(|_(?![^\W_])")
# Markup that makes a renderer load, run or hide something.
_LOADING_MARKUP = re.compile(
    r"""
      !\[                                       # an image
    | <!-- | <script | <style                   # HTML that hides or runs what follows
    | < [a-z][a-z0-9-]*+ [\s/] [^<=]*+ =        # a tag with an attribute, such as a source
    """,
    re.VERBOSE | re.IGNORECASE,
)
# The characters to escape in prose. Each match is one such character, or an escape that is there already.
_ACTIVE_MARKUP = re.compile(
    r"""
      \\ (?P<escaped>.)             # the user's own escape
    | < (?! =?[ ] )                 # HTML or an autolink, but not a comparison
    | `                             # a backtick outside a code span
    | \$                            # math
    | (?<=%) %                      # an Obsidian comment
    | (?<=[!\[^]) \[                # an image, or Obsidian's link or inline footnote
    | (?<=\]) \( (?!                # a link's target, unless it is a plain one:
        (?= https?:// | mailto: | [\w.~%+-]*+ [/)\#] )  # a web page, an address or a path,
        (?> (?: [^\s()<`\\] | \( [^\s()<`\\]*+ \) )* )  # which ends on this line,
        (?: [ ] " [^"()<`\\]*+ " )?                     # with or without a title
        \)
      )
    """,
    re.VERBOSE,
)


def escaped_line(text: str) -> str:
    """Returns the text on one line, with all inline Markdown syntax escaped."""
    line = " ".join(text.split())
    return _SPECIAL_CHARACTER.sub(lambda match: _escaped(match[0]), line)


def readable_line(text: str) -> str:
    """Like `escaped_line`, with fewer backslashes, for text that is also read unrendered. It must not start a line."""
    line = escaped_line(text)
    if "\\" in line:
        line = _NEEDLESS_ESCAPE.sub("", line)
    if "`" in text and not _URL_START.search(text):
        line = line.replace(_ENTITIES["`"], "\\`")
    return line


def code_or_text(name: str) -> str:
    """Returns a path or an id as a code span or, if it has unusual signs, as escaped text."""
    return f"`{name}`" if _PLAIN_NAME.fullmatch(name) else readable_line(name)


def could_load(code: str) -> bool:
    """Returns whether the code could load or run something if a renderer took it for prose."""
    return bool(_LOADING_MARKUP.search(code))


def has_fragile_span(line: str) -> bool:
    """Returns whether a renderer might cut one of the line's code spans, and so pair later backticks wrongly."""
    return any(_SPAN_BREAKER.search(line, start, end) for start, end in _code_spans(line))


def inert_line(line: str, *, in_table: bool, spans_are_fragile: bool) -> str:
    """Escapes the active markup in a line. Emphasis, code spans and links to web pages and files are kept.

    If `spans_are_fragile`, a span that could load something is escaped like prose.
    """
    pieces = []
    position = 0
    for start, end in _code_spans(line):
        span = line[start:end]
        if spans_are_fragile and could_load(span):
            continue
        prose = line[position:start]
        pieces.append(_ACTIVE_MARKUP.sub(_escape_markup, prose))
        last_word = prose.rpartition(" ")[2]
        if _URL_START.search(last_word):  # The URL's link would run on into the span.
            pieces.append(" ")
        # A table is divided into cells before code spans are looked for.
        pieces.append(_PIPE.sub(_escape_pipe, span) if in_table else span)
        position = end
    pieces.append(_ACTIVE_MARKUP.sub(_escape_markup, line[position:]))
    return "".join(pieces)


def _code_spans(line: str) -> list[tuple[int, int]]:
    """Returns the start and end of each code span, with its backticks."""
    if "`" not in line:
        return []
    starts_by_length: dict[int, deque[int]] = defaultdict(deque)
    for run in _BACKTICKS.finditer(line):
        starts_by_length[len(run[0])].append(run.start())

    spans = []
    position = 0
    while match := _ESCAPE_OR_BACKTICKS.search(line, position):
        position = match.end()
        if not match["run"]:
            continue
        length = len(match["run"])
        later_starts = starts_by_length[length]
        while later_starts and later_starts[0] < position:
            later_starts.popleft()
        if later_starts:
            position = later_starts[0] + length
            spans.append((match.start(), position))
    return spans


def _escaped(character: str) -> str:
    return _ENTITIES.get(character, f"\\{character}")


def _escape_markup(match: re.Match[str]) -> str:
    if match["escaped"]:
        return _ENTITIES.get(match["escaped"], match[0])
    return _escaped(match[0])


def _escape_pipe(match: re.Match[str]) -> str:
    is_escaped = len(match["backslashes"]) % 2 == 1
    return match[0] if is_escaped else f"\\{match[0]}"
