"""The parts of Kimi Code's log records that are read."""

from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.dialogue import names

# Records that hold nothing that was said, or only repeat it. Undo records are ignored too: a message that was undone is
# kept, because it was said.
IGNORED_TYPES = names(
    """
    agent.input.cancelled agent.input.drained agent.input.notified agent.input.reminded agent.input.steered
    agent.input.submitted agent.message.appended agent.switched agent.turn.ended agent.turn.started
    auto_review.ancestry_recorded auto_review.decision changeNotifier.snapshot config.update context.clear context.undo
    context.undone cron.add cron.cursor cron.delete environment.set_binding file_history.checkpoint
    file_history.tracked forked full_compaction.begin full_compaction.cancel full_compaction.complete goal.clear
    interaction.request interaction.resolved interruptionReminder.recorded interruptionReminder.requested
    llm.tools_snapshot mcp.server_failed mcp.server_failure_resolved mcp.tools_discovered permission.set_mode
    plan.revision plan_mode.cancel plan_mode.enter plan_mode.exit plugin.session_start profile.bind prompt.aborted
    prompt.accepted prompt.completed prompt.steered runtime.set_binding staleGuard.cleared staleGuard.recorded
    subagent.cancelled subagent.completed subagent.failed subagent.spawned subagent.started swarm_mode.enter
    swarm_mode.exit task.started task.terminated task.waitDelivered token_counting.measured token_counting.rebased
    token_counting.truncated token_counting.turn_recorded tool_select.initialized tool_select.tools_changed
    tools.register_user_tool tools.reset_active_tools tools.set_active_tools tools.settled tools.unregister_user_tool
    tools.update_store tower_mode.enter tower_mode.exit turn.prompt turn.steer
    """
)


class Part(Struct, gc=False):
    text: str | None = None
    think: str | None = None
    # Tells what added the part to a prompt.
    meta: Any = None


class Origin(Struct, rename="camel", gc=False):
    kind: str = "user"
    trigger: str | None = None
    skill_name: str | None = None
    skill_args: str | None = None
    command_name: str | None = None
    command_args: str | None = None
    skill_activations: list[Any] | None = None


class Message(Struct, rename="camel", gc=False):
    id: str | None = None
    role: str = ""
    content: str | list[Part] | None = None
    origin: Origin | None = None
    tool_calls: list[Any] | None = None
    tool_call_id: str | None = None


class Result(Struct, rename="camel", gc=False):
    output: str | list[Part] | None = None
    is_error: bool | None = None


class LoopEvent(Struct, rename="camel", gc=False):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = None
    step_uuid: str | None = None
    part: Part | None = None
    tool_call_id: str = ""
    name: str = ""
    args: Any = None
    display: Any = None
    result: Result | None = None
    model: str | None = None
    usage: Any = None


class Envelope(Struct, gc=False):
    """What every line has."""

    type: str = ""
    time: float | None = None
    # The first line has this in place of a time.
    created_at: float | None = None


class Record(Struct, rename="camel", gc=False):
    """The fields of all types that are read."""

    message: Message | None = None
    event: LoopEvent | None = None
    model: str | None = None
    model_alias: str | None = None
    objective: str | None = None
    actor: str | None = None
    usage: Any = None
    usage_scope: str | None = None
    result: Any = None


decode_envelope = msgspec.json.Decoder(Envelope).decode
decode_record = msgspec.json.Decoder(Record).decode


def parts_of(content: str | list[Part] | None) -> list[Part]:
    return [Part(content)] if isinstance(content, str) else content or []


def text_of(content: str | list[Part] | None) -> str:
    return "\n".join(part.text for part in parts_of(content) if part.text)
