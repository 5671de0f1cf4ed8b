"""The parts of Codex's log records that are read."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

MESSAGE_EVENT = re.compile(rb'"type": ?"(?:user_message|agent_message|UserMessage|AgentMessage)"')
# The types that hold nothing that was said, or only repeat it.
IGNORED_RECORDS = frozenset(
    {
        "compacted",
        "dynamic_tools_updated",
        "inter_agent_communication",
        "inter_agent_communication_metadata",
        "security_risk_score",
        "token_usage_record",
        "world_state",
    }
)
IGNORED_EVENTS = frozenset(
    {
        "agent_reasoning",
        "agent_reasoning_raw_content",
        "background_event",
        "collab_agent_interaction_end",
        "collab_agent_spawn_end",
        "collab_close_end",
        "collab_resume_end",
        "collab_waiting_end",
        "dynamic_tool_call_request",
        "dynamic_tool_call_response",
        "entered_review_mode",
        "error",
        "exited_review_mode",
        "guardian_assessment",
        "image_generation_end",
        "injected_message",
        "item_started",
        "stream_error",
        "sub_agent_activity",
        "thread_name_updated",
        "thread_rolled_back",
        "thread_settings_applied",
        "undo_completed",
        "view_image_tool_call",
        "warning",
        "web_search_end",
        # These are the types of items.
        "CollabAgentToolCall",
        "DynamicToolCall",
        "EnteredReviewMode",
        "ExitedReviewMode",
        "Extension",
        "FunctionCallOutput",
        "HookPrompt",
        "ImageGeneration",
        "ImageView",
        "Reasoning",
        "SubAgentActivity",
        "WebSearch",
    }
)
IGNORED_RESPONSE_ITEMS = frozenset(
    {
        "additional_tools",
        "agent_message",
        "compaction",
        "compaction_summary",
        "compaction_trigger",
        "configuration_update",
        "context_compaction",
        "ghost_snapshot",
        "message",
        "tool_search_output",
    }
)


class Record(Struct, gc=False):
    """One line of a log."""

    type: str = ""
    timestamp: str = ""
    payload: Raw = Raw()


class SessionMeta(Struct):
    """The payload of the first line. Until September 2025, it is the first line itself."""

    id: str
    cwd: str | None = None
    source: Any = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    # Set if the log refers to its earlier history instead of copying it.
    history_base: Any = None
    history_mode: Any = None
    git: Any = None


class Item(Struct, gc=False):
    """The fields of all the items that an "item_completed" event may hold."""

    type: str = ""
    id: Any = None
    content: Any = None
    text: Any = None


class Context(Struct, gc=False):
    """The fields of "session_meta" and "turn_context" records that tell where and with what the work is done."""

    cwd: Any = None
    model: Any = None
    git: Any = None


class TokenInfo(Struct):
    last_token_usage: Any = None
    total_token_usage: Any = None
    model_context_window: int | None = None


class Payload(Struct, gc=False):
    """The fields of all types of "event_msg" and "response_item" records."""

    type: str = ""
    turn_id: str | None = None
    role: str = ""
    message: Any = None
    content: Any = None
    summary: Any = None
    item: Item | None = None
    info: TokenInfo | None = None
    goal: Any = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None


def texts_of(content: Any) -> list[str]:
    """Return the texts of content that is either a string or a list of blocks."""
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block, dict) and isinstance(block.get("text"), str)]
    return [content] if isinstance(content, str) else []


decode_record = msgspec.json.Decoder(Record).decode
decode_session_meta = msgspec.json.Decoder(SessionMeta).decode
decode_payload = msgspec.json.Decoder(Payload).decode
decode_context = msgspec.json.Decoder(Context).decode
