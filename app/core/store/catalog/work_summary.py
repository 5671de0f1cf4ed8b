"""Sums up a pack for the table of work."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from app.core.clock import LATEST_MS
from app.core.records import Action, ModelCall, Pack, Tokens
from app.core.store.catalog.work import CountedCall, PackWork, Span
from app.core.store.workspaces import Workspace
from app.core.text.edit_paths import relative_edit_path

# A pause of this length or more between two events is not active time.
IDLE_MS = 15 * 60_000
_CALL_KEY_BYTES = 8
# No request has more tokens of one kind than this.
_MAX_TOKENS = 10**12
# The start of a path that `relative_edit_path` could not place in the workspace.
_OUTSIDE = re.compile(r"(?:~|\.\.|[A-Za-z]:)?/")
_ALL_TIME = (0, LATEST_MS)


class Summary(NamedTuple):
    work: PackWork
    # In the order of `work.call_keys`.
    calls: list[CountedCall]


def summarize(pack: Pack, workspace: Workspace, times: Span = _ALL_TIME) -> Summary:
    """Sum up the pack's events within `times`. If it has none there, `work.spans` is empty."""
    from app.core.text.outcomes import outcome_of  # slow to import, and most commands store no pack

    first, last = times
    messages = [message for message in pack.messages if first <= message.time <= last]
    actions = [action for action in pack.actions if first <= action.time <= last]
    calls = [call for call in pack.calls if first <= call.time <= last]
    replies = [message.text for message in messages if message.role == "assistant"]

    moments = [message.time for message in messages]
    moments += [action.time for action in actions]
    moments += [call.time for call in calls]
    counted_calls = [_counted(call) for call in calls]
    work = PackWork(
        spans=joined_spans(zip(moments, moments, strict=True), IDLE_MS),
        edits=_edits(actions, workspace),
        commits=[_id_and_subject(action) for action in actions if action.kind == "commit"],
        outcome=outcome_of(reversed(replies)),
        has_replies=bool(replies),
        call_totals=totals_by_model(counted_calls),
        call_keys=b"".join(_call_key(pack.host, call) for call in calls),
    )
    return Summary(work, counted_calls)


def joined_spans(spans: Iterable[Span], pause: int) -> list[Span]:
    """Sort the spans, and join those that overlap or are less than `pause` apart."""
    ordered = sorted(spans)
    if not ordered:
        return []
    joined = []
    start, end = ordered[0]
    for next_start, next_end in ordered:
        if next_start - end >= pause:
            joined.append((start, end))
            start = next_start
        if next_end > end:
            end = next_end
    joined.append((start, end))
    return joined


def totals_by_model(calls: Sequence[CountedCall]) -> list[CountedCall]:
    """Add up the tokens of each model. Its calls without tokens become an entry of their own, after all the others."""
    known: dict[str, list[Tokens]] = {}
    for call in calls:
        if call.tokens is not None:
            known.setdefault(call.model, []).append(call.tokens)
    unknown = dict.fromkeys(call.model for call in calls if call.tokens is None)
    totals = [CountedCall(model, _sum(tokens)) for model, tokens in known.items()]
    return totals + [CountedCall(model, None) for model in unknown]


def _sum(tokens: list[Tokens]) -> Tokens:
    return Tokens(
        input=sum(part.input for part in tokens),
        output=sum(part.output for part in tokens),
        cache_read=sum(part.cache_read for part in tokens),
        cache_write=sum(part.cache_write for part in tokens),
    )


def _counted(call: ModelCall) -> CountedCall:
    """Counts that cannot be true are unknown. A host that does not know them may log them all as 0."""
    counts = astuple(call.tokens) if call.tokens else (0,)
    is_plausible = min(counts) >= 0 and 0 < max(counts) <= _MAX_TOKENS
    return CountedCall(call.model, call.tokens if is_plausible else None)


def _call_key(host: str, call: ModelCall) -> bytes:
    return hashlib.blake2b(f"{host}/{call.id}".encode(), digest_size=_CALL_KEY_BYTES).digest()


def _edits(actions: list[Action], workspace: Workspace) -> dict[str, int]:
    """Count the edits of each file. Files outside the workspace, such as an agent's scratch files, are left out."""
    logged_paths = Counter(action.text for action in actions if action.kind == "edit" and action.outcome != "failed")
    edits = Counter[str]()
    for logged_path, count in logged_paths.items():
        # Packs of older releases have paths as the host logged them.
        path = relative_edit_path(logged_path, workspace.path, workspace.roots)
        if not _OUTSIDE.match(path):
            edits[path] += count
    return dict(edits)


def _id_and_subject(commit: Action) -> tuple[str, str]:
    commit_id, _space, subject = commit.text.partition(" ")
    return commit_id, subject
