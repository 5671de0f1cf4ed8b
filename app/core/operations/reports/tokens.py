"""Adds up tokens by model, with each call counted once even if several packs hold it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from app.core.results.reports import UNKNOWN_MODEL, ModelTokens
from app.core.store.catalog.work import CountedCall, WorkRow, WorkTable
from app.core.store.catalog.work_summary import totals_by_model


def drop_repeated_calls(
    rows: Sequence[WorkRow], table: WorkTable, calls_at_hand: Mapping[int, list[CountedCall]]
) -> None:
    """Change the rows' `call_totals`, so that a call counts only in the first row that has it.

    Of its versions, the fullest counts: a host logs a call again as its reply grows. `calls_at_hand` has, by item, the
    calls of the rows that stand for only a part of their pack.
    """
    all_keys = _keys(b"".join([row.work.call_keys for row in rows]))
    if len(set(all_keys)) == len(all_keys):
        return
    repeated_keys = {key for key, count in Counter(all_keys).items() if count > 1}
    affected = [row for row in rows if not repeated_keys.isdisjoint(_keys(row.work.call_keys))]
    calls_by_item = table.calls([row.item for row in affected]) | dict(calls_at_hand)

    fullest: dict[int, CountedCall] = {}
    owned_keys: dict[int, list[int]] = defaultdict(list)
    for row in affected:
        # Another process may have changed the pack since its row was read.
        for key, call in zip(_keys(row.work.call_keys), calls_by_item.get(row.item, ()), strict=False):
            if key not in fullest:
                fullest[key] = call
                owned_keys[row.item].append(key)
            elif _size(call) > _size(fullest[key]):
                fullest[key] = call
    for row in affected:
        row.work.call_totals = totals_by_model([fullest[key] for key in owned_keys[row.item]])


def tokens_by_model(rows: Sequence[WorkRow], hosts_without_calls: Iterable[str]) -> list[ModelTokens]:
    """The rows' tokens, the most used model first. Then come the models whose tokens, or some of them, are unknown."""
    calls = []
    hosts_by_model: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for call in row.work.call_totals:
            if call.tokens is None:
                hosts_by_model[call.model or UNKNOWN_MODEL].add(row.host)
            else:
                calls.append(call)
    for host in hosts_without_calls:
        hosts_by_model[UNKNOWN_MODEL].add(host)

    totals = sorted(totals_by_model(calls), key=lambda total: (-_size(total), total.model))
    known = [_known(total) for total in totals]
    unknown = [ModelTokens(model, hosts=sorted(hosts)) for model, hosts in sorted(hosts_by_model.items())]
    return known + unknown


def _known(total: CountedCall) -> ModelTokens:
    tokens = total.tokens
    assert tokens is not None
    return ModelTokens(
        model=total.model or UNKNOWN_MODEL,
        input=tokens.input,
        output=tokens.output,
        cache_read=tokens.cache_read,
        cache_write=tokens.cache_write,
    )


def _keys(call_keys: bytes) -> list[int]:
    return memoryview(call_keys).cast("q").tolist()


def _size(call: CountedCall) -> int:
    return call.tokens.total if call.tokens else 0
