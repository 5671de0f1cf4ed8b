"""Turns a query into a question. `parsing` is the entry; `framing`, `words` and `chinese` read the parts."""
