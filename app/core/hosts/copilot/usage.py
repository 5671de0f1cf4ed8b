"""Counts Copilot CLI's requests to the model.

Recent versions log the tokens of each request. Older ones log at most the output of each reply, and the totals by model
when they exit.
"""

from typing import Any

from msgspec import Struct

from app.core.hosts.asking import digest, fields_in, text_in
from app.core.hosts.base import LogEvent
from app.core.hosts.copilot.schema import Data
from app.core.hosts.model_calls import count_in, tokens_of, tokens_with_cache, usage_event, valid_count
from app.core.records import Tokens

_COUNT_NAMES = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class UsageCounter(Struct, omit_defaults=True):
    has_usage_records: bool = False
    # The model that the session was last set to.
    model: str = ""
    # A reply can be split over several records. These are the latest one's request, and the id of its first record.
    request: str = ""
    first_record: str = ""
    # The replies since Copilot CLI was last started, and whether they had their output counted.
    reply_count: int = 0
    has_counted_output: bool = False
    # At the last exit: the number of requests, and the counts by model.
    request_total: int = 0
    totals: dict[str, dict[str, int]] = {}

    def events(self, record_type: str, record_id: str, time: int, data: Data) -> list[LogEvent]:
        match record_type:
            case "session.usage_record":
                self.has_usage_records = True
                # The record of the compaction has these tokens too.
                is_compaction = "compaction" in text_in(data.usage, "interactionType")
                return [] if is_compaction else self._request(record_id, time, data.usage)
            case "session.compaction_complete" if _tokens(data.compaction_tokens_used):
                return self._request(record_id, time, data.compaction_tokens_used)
            case "assistant.message" if not self.has_usage_records:
                return self._reply(record_id, time, data)
            case "session.shutdown" if not self.has_usage_records and isinstance(data.model_metrics, dict):
                return self._rest_of_totals(record_id, time, data.model_metrics)
            case "session.start" | "session.resume":
                self.model = data.selected_model or self.model
                self.reply_count = 0
                self.has_counted_output = False
            case "session.model_change":
                self.model = data.new_model or self.model
        return []

    def _request(self, record_id: str, time: int, usage: Any) -> list[LogEvent]:
        return [usage_event(record_id, time, text_in(usage, "model") or self.model, _tokens(usage))]

    def _reply(self, record_id: str, time: int, data: Data) -> list[LogEvent]:
        tokens = tokens_of(uncached=0, output=valid_count(data.output_tokens))
        self.has_counted_output = self.has_counted_output or bool(tokens)
        request = digest(data.api_call_id or record_id)
        if request != self.request:
            self.request = request
            self.first_record = record_id
            self.reply_count += 1
        elif not tokens:
            return []
        model = data.model or self.model
        return [usage_event(self.first_record, time, model, tokens)] if model or tokens else []

    def _rest_of_totals(self, record_id: str, time: int, metrics: dict[str, Any]) -> list[LogEvent]:
        """Return, for each model, what the totals have that was not counted before."""
        request_total = sum(count_in(fields_in(entry, "requests"), "count") for entry in metrics.values())
        totals = {model: _counts(fields_in(entry, "usage")) for model, entry in metrics.items()}
        earlier_totals = self.totals if self._go_on_from_last_exit(totals, request_total) else {}
        events: list[LogEvent] = []
        for model, counts in totals.items():
            earlier = earlier_totals.get(model, {})
            rest = {name: count - earlier.get(name, 0) for name, count in counts.items()}
            if self.has_counted_output:
                rest["outputTokens"] = 0
            if tokens := _tokens(rest):
                events.append(usage_event(f"{record_id}/{len(events)}", time, model, tokens))
        if totals:
            self.request_total = request_total
            self.totals = totals
        self.reply_count = 0
        self.has_counted_output = False
        return events

    def _go_on_from_last_exit(self, totals: dict[str, dict[str, int]], request_total: int) -> bool:
        """Return whether the totals include the earlier ones, and were not begun anew when the session was resumed."""
        if request_total < self.request_total + self.reply_count:
            return False
        for model, earlier in self.totals.items():
            if any(totals.get(model, {}).get(name, 0) < count for name, count in earlier.items()):
                return False
        return True


def _counts(usage: Any) -> dict[str, int]:
    return {name: count_in(usage, name) for name in _COUNT_NAMES}


def _tokens(usage: Any) -> Tokens | None:
    return tokens_with_cache(
        prompt=count_in(usage, "inputTokens"),
        output=count_in(usage, "outputTokens"),
        cache_read=count_in(usage, "cacheReadTokens"),
        cache_write=count_in(usage, "cacheWriteTokens"),
    )
