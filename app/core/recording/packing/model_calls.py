"""Puts a session's model calls into its packs, each call once in a brain."""

from bisect import insort
from functools import lru_cache
from operator import attrgetter

from app.core.hosts.base import LogEvent
from app.core.recording.packing.session_packs import SessionPacks
from app.core.records import ModelCall, Pack
from app.core.store.catalog.messages import MessageTable, call_key
from app.core.store.merging import token_count
from app.core.store.tombstones import Forgotten
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line

MAX_MODEL_CHARS = 120


class ModelCallPacker:
    """Collects calls with `add`, and puts them into the packs with `flush`."""

    def __init__(
        self, packs: SessionPacks, messages: MessageTable, forgotten: Forgotten, brain: str, scope: str
    ) -> None:
        """`scope` is the session's `id_scope`."""
        self._packs = packs
        self._messages = messages
        self._forgotten = forgotten
        self._brain = brain
        self._scope = scope
        # By the call's id: the pack that it goes to unless it is stored already, and its fullest version.
        self._waiting: dict[str, tuple[str, ModelCall]] = {}

    def add(self, call: ModelCall, pack_id: str) -> None:
        if self._forgotten and not self._forgotten.keeps_model(self._scope + call.id):
            call.model = ""
        earlier = self._waiting.get(call.id)
        if not earlier:
            self._waiting[call.id] = (pack_id, call)
        else:
            _update(earlier[1], call)

    def flush(self) -> int:
        """Return how many calls were new."""
        if not self._waiting:
            return 0
        keys = [call_key(self._brain, self._scope + id) for id in self._waiting]
        holders = self._messages.packs_holding(keys)
        stored_by_pack: dict[str, dict[str, ModelCall]] = {}
        new_count = 0
        for key, (pack_id, call) in zip(keys, self._waiting.values(), strict=True):
            # There is no pack if another session holds the call, and this one has only a copy.
            pack = self._packs.get(self._packs.id_of(holders[key]) if key in holders else pack_id)
            if not pack:
                continue
            if pack.id not in stored_by_pack:
                stored_by_pack[pack.id] = {stored.id: stored for stored in pack.calls}
            stored = stored_by_pack[pack.id].get(call.id)
            if not stored:
                self._insert(pack, call)
                new_count += 1
            elif _update(stored, call):
                self._packs.mark_filled_in(pack)
        self._waiting = {}
        return new_count

    def _insert(self, pack: Pack, call: ModelCall) -> None:
        call.model = _safe_model_name(call.model)
        insort(pack.calls, call, key=attrgetter("time"))
        self._packs.mark_filled_in(pack)


def model_call(usage: LogEvent) -> ModelCall:
    return ModelCall(usage.id, usage.time, usage.name, usage.usage)


def _update(call: ModelCall, later: ModelCall) -> bool:
    """Take what a later record has, and return whether it differs. Counts only grow, so lower ones are old."""
    model = _safe_model_name(later.model) or call.model
    if (model, later.tokens) == (call.model, call.tokens) or token_count(later) < token_count(call):
        return False
    call.model = model
    call.tokens = later.tokens
    return True


@lru_cache(maxsize=64)
def _safe_model_name(name: str) -> str:
    return one_line(redact(name), MAX_MODEL_CHARS)
