"""Adds tool calls and copies to invented Claude Code logs."""

import json
from datetime import UTC, datetime

from tests.support import append_records

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def use_tool(log, name, arguments, output, is_error=False, **result_fields):
    call_id = f"call-{log.time}"
    log.add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
    result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": is_error}
    log.add("user", [result], **result_fields)


def records_of(log):
    return [json.loads(line) for line in log.path.read_text("utf-8").splitlines()]


def replay(log, records, new_times_for=()):
    """Write records again under new ids. Those of the types in `new_times_for` get new times too."""
    for record in records:
        copy = record | {"uuid": f"again-{record['uuid']}"}
        if record["type"] in new_times_for:
            log.time += 1
            copy["timestamp"] = datetime.fromtimestamp(log.time / 1000, UTC).isoformat()
        append_records(log.path, copy)
