"""Writes invented Codex logs."""

import json
from datetime import UTC, datetime

from app.core.hosts.values import iso_time
from tests.support import append_records

START = iso_time("2025-11-01T12:00:00Z")


class Rollout:
    def __init__(self, machine, id="t1", cwd=None, start=START, paginated=False, **meta):
        self.path = machine.home / f".codex/sessions/2025/11/01/rollout-{start}-{id}.jsonl"
        self.id = id
        self.time = start
        # The time before each record.
        self.step = 0
        self.paginated = paginated
        history_mode = "paginated" if paginated else "legacy"
        self.add("session_meta", id=id, cwd=str(cwd or machine.workspace()), history_mode=history_mode, **meta)
        self.step = 1000

    def add(self, kind, **payload):
        self.time += self.step
        stamp = datetime.fromtimestamp(self.time / 1000, UTC).isoformat()
        append_records(self.path, {"timestamp": stamp, "type": kind, "payload": payload})

    def event(self, type, **fields):
        self.add("event_msg", type=type, **fields)

    def item(self, type, **fields):
        self.event("item_completed", item={"type": type, **fields})

    def say(self, speaker, text):
        """The speaker is "user" or "agent"."""
        if self.paginated:
            self.item(f"{speaker.title()}Message", id=f"m{self.time}", content=[{"type": "text", "text": text}])
        else:
            self.event(f"{speaker}_message", message=text)

    def turn(self, prompt, reply="OK.", id=None):
        if id:
            self.event("task_started", turn_id=id)
        self.say("user", prompt)
        self.say("agent", reply)
        return self

    def call(self, call_id, name, **arguments):
        self.add("response_item", type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))

    def script(self, call_id, source):
        self.add("response_item", type="custom_tool_call", call_id=call_id, name="exec", input=source)

    def output(self, call_id, text):
        self.add("response_item", type="function_call_output", call_id=call_id, output=text)
