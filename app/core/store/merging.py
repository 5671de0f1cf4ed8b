"""Merges several versions of one file: from a brain, its safety copy, a backup or another machine."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from app.core.records import Action, Checkpoint, Entry, ModelCall, Pack, Pin, RawArchive
from app.core.system.versioned import Versioned


def merge_packs(packs: Sequence[Pack]) -> Pack:
    """A pack with everything that any of these versions holds. Where they disagree, the fullest one wins."""
    if len(packs) == 1:
        return packs[0]
    fullest_first = sorted(packs, key=_fullness, reverse=True)
    fullest = fullest_first[0]
    messages = _merge_entries(pack.messages for pack in fullest_first)
    if len(messages) > len(fullest.messages):
        messages.sort(key=lambda message: message.time)
    checkpoints: set[Checkpoint] = set()
    for pack in packs:
        checkpoints.update(pack.checkpoints)
    return replace(
        fullest,
        messages=messages,
        actions=_merge_actions(fullest_first),
        checkpoints=sorted(checkpoints),
        calls=_merge_calls(fullest_first),
        branch=next((pack.branch for pack in fullest_first if pack.branch), ""),
    )


def token_count(call: ModelCall) -> int:
    """All tokens of a call, or -1 if they are unknown. Of two versions of a call, the one with more is the later."""
    return call.tokens.total if call.tokens else -1


def with_ending_of(action: Action, other: Action) -> Action:
    """The action, with the outcome and the numbers of lines of another version of it if that knows more."""
    knows_more = (bool(other.outcome), other.added is not None) > (bool(action.outcome), action.added is not None)
    return replace(action, outcome=other.outcome, added=other.added, removed=other.removed) if knows_more else action


def merge_archives(archives: Sequence[RawArchive]) -> RawArchive:
    """The version with the most events, each of them under the newest redaction rules that any version has."""
    fullest = max(archives, key=lambda archive: len(archive.events))
    newest = {event.id: event for event in _merge_entries(archive.events for archive in archives)}
    events = [max(event, newest[event.id], key=lambda version: version.redaction) for event in fullest.events]
    return replace(fullest, events=events)


def merge_pins(pins: Sequence[Pin]) -> Pin:
    """The version that was edited last. If it has no origin, it gets that of another version."""
    latest_first = sorted(pins, key=lambda pin: pin.edited, reverse=True)
    origin = next((pin.origin for pin in latest_first if pin.origin), None)
    return replace(latest_first[0], origin=origin)


def merge_tree_files(name: str, versions: Sequence[bytes]) -> bytes:
    """Merge a file in the brain's `tree/`. A `.jsonl` file gets the lines of all versions; otherwise the first wins."""
    if not name.endswith(".jsonl"):
        return versions[0]
    merged = max(versions, key=len)
    for version in versions:
        if merged.startswith(version):
            continue
        known_lines = set(merged.splitlines())
        new_lines = [line for line in version.splitlines() if line not in known_lines]
        if new_lines:
            merged = b"\n".join([merged.removesuffix(b"\n"), *new_lines, b""])
    return merged


def wording(record: Versioned) -> object:
    """A value for comparing two versions of a record: what forgetting can change, without the tombstones' ids."""
    if isinstance(record, Pack):
        models = [call.model for call in record.calls]
        return _texts(record.messages), _texts(record.actions), record.titled_by_host, record.branch, models
    if isinstance(record, RawArchive):
        return _texts(record.events)
    if isinstance(record, Pin):
        return record.text, record.tags
    return record


def _texts(entries: Sequence[Entry]) -> list[str]:
    return [entry.text for entry in entries]


def _merge_entries(versions: Iterable[Sequence[Entry]]) -> list[Entry]:
    """Each entry once, from the first version that has it, unless another has it under newer redaction rules."""
    by_id: dict[str, Entry] = {}
    for entries in versions:
        for entry in entries:
            if entry.id not in by_id or entry.redaction > by_id[entry.id].redaction:
                by_id[entry.id] = entry
    return list(by_id.values())


def _merge_actions(packs: Sequence[Pack]) -> list[Action]:
    """Each action once and in order, with all that any version knows of how it ended."""
    versions = sorted((pack.actions for pack in packs), key=len, reverse=True)
    merged = {action.id: action for action in _merge_entries(versions)}
    for actions in versions:
        for action in actions:
            merged[action.id] = with_ending_of(merged[action.id], action)
    return sorted(merged.values(), key=lambda action: action.time)


def _merge_calls(packs: Sequence[Pack]) -> list[ModelCall]:
    by_id: dict[str, ModelCall] = {}
    for pack in packs:
        for call in pack.calls:
            by_id[call.id] = max(by_id.get(call.id, call), call, key=token_count)
    return sorted(by_id.values(), key=lambda call: call.time)


def _fullness(pack: Pack) -> tuple[int, int, int]:
    """A sort key: the number of messages, then how new their redaction is, then the number of characters."""
    redaction = sum(message.redaction for message in pack.messages)
    return len(pack.messages), redaction, sum(len(message.text) for message in pack.messages)
