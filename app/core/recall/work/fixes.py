"""Follows an error through its session: the edits and commands up to the point where it passed, or to the end."""

from collections.abc import Iterator
from typing import NamedTuple

from app.core.recall.corpus import Corpus
from app.core.recall.work import commands
from app.core.records import Action, Pack
from app.core.store.catalog.items import Item


class Aftermath(NamedTuple):
    """What followed an error."""

    # The command or edit that failed. It is None if another kind of tool gave the error.
    failed: Action | None
    # The edits and commands in between, without those that only looked or that failed again.
    steps: list[Action]
    # The command or edit that passed in place of the failed one.
    passed: Action | None
    # Whether the log tells if it passed. It does not if the last try has no outcome, or was not quite the same.
    is_known: bool


def aftermath_of(corpus: Corpus, item: Item, pack: Pack, position: int) -> Aftermath:
    """What followed the error that is at `position` among the pack's actions."""
    error = pack.actions[position]
    failed = next((action for action in pack.actions if action.id == error.source), None)
    steps: list[Action] = []
    is_known = failed is not None
    for action in _later_actions(corpus, item, pack, position):
        likeness = _likeness(action, failed, error) if failed else "other"
        if likeness == "same" and action.outcome == "passed":
            return Aftermath(failed, steps, passed=action, is_known=True)
        if likeness == "same":
            is_known = action.outcome == "failed"
            continue
        if likeness == "related" and action.outcome != "failed":
            is_known = False
        if _is_step(action):
            steps.append(action)
    return Aftermath(failed, steps, passed=None, is_known=is_known)


def _likeness(action: Action, failed: Action, error: Action) -> commands.Likeness:
    if action.kind != failed.kind:
        return "other"
    if action.kind == "edit":
        return "same" if action.text == failed.text else "other"
    return commands.likeness(action.text, failed.text, error.text)


def _is_step(action: Action) -> bool:
    if action.outcome == "failed":
        return False
    return action.kind == "edit" or (action.kind == "command" and not commands.only_looks(action.text))


def _later_actions(corpus: Corpus, item: Item, pack: Pack, position: int) -> Iterator[Action]:
    """Whether an error was mended does not depend on the days searched, so only the asking turn is left out."""
    yield from (action for action in pack.actions[position + 1 :] if action.time < corpus.hidden_from(item))
    for other in corpus.later_packs(item):
        if later_pack := corpus.load_pack(other):
            yield from (action for action in later_pack.actions if action.time < corpus.hidden_from(other))
