"""Reads a pasted error. Its paths, line numbers, ids and times will differ from those of its earlier occurrences."""

import re

# Of a paste with more lines than this, only those are looked for that would have been kept.
MAX_WHOLE_LINES = 3

# What programs write when they fail, and people seldom do when they ask.
_ERROR = re.compile(
    r"""
    \w(?:Error|Exception)\b | \bTraceback\b | \bFAIL(?:ED)?\b | \bERR(?:OR)?\b | \bERR_ | \bE[A-Z]{4,}\b
    | \.errors?\.\w | \.\w{1,4}[:(]\d+[:,)]
    | (?i: \b(?:error|fatal|panic|warning)(?:\[\w+\]|\ \w*\d+)?: | \bpanicked\ at
         | \b(?:failed|unable)\ to\ | \b(?:cannot|could\ not)\ (?:find|open|read|resolve|connect)
         | permission\ denied | connection\ refused | no\ such\ file | command\ not\ found
         | out\ of\ memory | already\ in\ use | timed\ out\ after )
    """,
    re.VERBOSE | re.ASCII,
)
_INCIDENTAL = re.compile(
    r"""
    (?P<kept> '[@\w][\w@/.-]*'                                           # a name in quotes, such as a module's
            | (?i: \b(?:http|status|code|errno|error)\ \d{1,5}\b )       # the error's number
            | \b[A-Z]{1,4}-?\d{3,5}\b )                                  # its code, such as TS2345
    | \d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:[\d:.,+Z-]+                         # a moment
    | (?: \bFile\ )? '? (?<![\w.@~-]) (?: [A-Za-z]: )?                   # a path
      [\w.@~-]* (?: [/\\]{1,2} [\w.@~+-]+ )+ '?
    | (?<![\w.-]) [\w.-]+ \.\w{1,4} (?= [:(]\d )                         # a file before a line number
    | \b(?:line|column)\ \d+
    | (?<![\w-]) (?= [\w-]{6} )                                          # an id, such as req_8f3k2 or job-1234
      (?: [A-Za-z_-]* \d+ [A-Za-z_-]+ \d | [A-Za-z_-]+ \d{3} ) [\w-]*
    | \b\d [\w.]*                                                        # a number, with any unit
    """,
    re.VERBOSE | re.ASCII,
)


def is_error(text: str) -> bool:
    if _ERROR.search(text):
        return True
    if ":" not in text and "\n" not in text:
        return False
    # These are slow to import, and most questions are told apart without them.
    from app.core.recording.work.line_kinds import ERROR, FAILED_TEST
    from app.core.recording.work.output import plain_text

    lines = [" ".join(line.split()) for line in plain_text(text).splitlines()]
    return any(ERROR.match(line) or FAILED_TEST.match(line) for line in lines)


def split_incidental(error: str) -> tuple[str, str]:
    """Return what identifies an error, and what may well differ between its occurrences."""
    from app.core.recording.work.error_lines import MAX_ERROR_CHARS, telling_lines
    from app.core.recording.work.output import plain_text

    error = plain_text(error).strip()
    if error.count("\n") >= MAX_WHOLE_LINES or len(error) > MAX_ERROR_CHARS:
        error = telling_lines(error)
    incidental = []

    def take_out(match: re.Match[str]) -> str:
        if match["kept"]:
            return match[0]
        incidental.append(match[0])
        return " "

    # A name in double quotes identifies the error as one in single quotes does, and is no quotation to match exactly.
    stable = _INCIDENTAL.sub(take_out, error.replace('"', "'"))
    return stable, " ".join(incidental)
