"""Linear-time pattern scanning, through the Rust regex engine that tantivy brings.

Every stored byte is scanned for secrets and identifiers. Python's `re` tries each position in turn; this engine
runs one automaton over the text, which is what keeps an import quick.
"""

from collections.abc import Callable
from functools import cache

import tantivy


@cache
def scanner(pattern: str) -> Callable[[str], list[str]]:
    """Like `re.compile(pattern).findall`. The syntax is Rust's: no look-around and no back-references."""
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.regex(pattern)).build().analyze
