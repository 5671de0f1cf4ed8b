"""Turns Codex's running totals of tokens into model calls."""

from msgspec import Struct
from msgspec.structs import astuple

from app.core.hosts.asking import digest
from app.core.hosts.base import LogEvent
from app.core.hosts.codex.schema import TokenInfo
from app.core.hosts.values import tokens_in
from app.core.records import Tokens

TOKEN_NAMES = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


class Usage(Struct, omit_defaults=True, gc=False):
    model: str = ""
    # The latest totals as Codex counts them, with the cached tokens as part of the input.
    totals: Tokens | None = None
    # Whether the log has shown anything that the model wrote.
    has_output: bool = False

    def events(self, info: TokenInfo, turn: str, time: int) -> list[LogEvent]:
        """Return the call that a count stands for. Codex repeats its totals, also at the start of a resumed log."""
        earlier = self.totals
        totals = tokens_in(info.total_token_usage, TOKEN_NAMES)
        last = tokens_in(info.last_token_usage, TOKEN_NAMES)
        self.totals = totals or earlier
        is_repeated = totals == earlier if earlier else not self.has_output and last is not None and last != totals
        if totals and is_repeated:
            return []
        counted = last or _growth(totals or Tokens(), earlier or Tokens())
        if counted == Tokens():
            return []
        uncached = max(counted.input - counted.cache_read - counted.cache_write, 0)
        tokens = Tokens(uncached, counted.output, counted.cache_read, counted.cache_write)
        # A fork's copy has new times, but the same turns and totals.
        call_id = digest(turn, str(astuple(totals) if totals else time))
        return [LogEvent("usage", call_id, time, name=self.model, usage=tokens)]


def _growth(totals: Tokens, earlier: Tokens) -> Tokens:
    """Return what was added to the totals. If they have fallen, Codex has begun to count anew."""
    differences = [now - before for now, before in zip(astuple(totals), astuple(earlier), strict=True)]
    return totals if min(differences) < 0 else Tokens(*differences)
