"""The four model APIs that the hosts speak: how each lists tools, returns their results, and streams a reply.

A reply is a text or a `ToolCall`. A stream is a list of server-sent events.
"""

import json
import re
import uuid
from dataclasses import dataclass, field

# Small enough that no host compacts its context.
INPUT_TOKENS = 5000
OUTPUT_TOKENS = 10


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


@dataclass
class ToolCall:
    # As the host has offered it.
    name: str
    arguments: dict
    id: str = field(default_factory=lambda: new_id("toolu"))


def text_of(content):
    """Return the text of a content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def _data(value):
    return f"data: {json.dumps(value)}\n\n"


def _event(kind, **fields):
    return f"event: {kind}\n" + _data({"type": kind, **fields})


class AnthropicMessages:
    path = "/messages"

    def tool_names(self, request):
        return [tool["name"] for tool in request.get("tools", []) if not tool.get("defer_loading")]

    def tool_results(self, request):
        results = []
        for message in request["messages"]:
            if isinstance(message["content"], list):
                results += [text_of(block["content"]) for block in message["content"] if "tool_use_id" in block]
        return results

    def stream(self, request, reply):
        if isinstance(reply, ToolCall):
            block = {"type": "tool_use", "id": reply.id, "name": reply.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
            stop_reason = "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": reply}
            stop_reason = "end_turn"
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"]}
        return [
            _event("message_start", message=message | {"content": [], "usage": usage}),
            _event("content_block_start", index=0, content_block=block),
            _event("content_block_delta", index=0, delta=delta),
            _event("content_block_stop", index=0),
            _event("message_delta", delta={"stop_reason": stop_reason}, usage=usage),
            _event("message_stop"),
        ]


class OpenAiResponses:
    """As Codex uses it: the model calls MCP tools from JavaScript, and the tool `exec` declares them as functions."""

    path = "/responses"

    def tool_names(self, request):
        tools = list(request.get("tools", []))
        for item in request["input"]:
            tools += item.get("tools", [])
        return re.findall(r"declare const tools: \{ (\w+)\(", json.dumps(tools))

    def tool_results(self, request):
        return [text_of(item["output"]) for item in request["input"] if "output" in item]

    def stream(self, _request, reply):
        if isinstance(reply, ToolCall):
            script = f"text(await tools.{reply.name}({json.dumps(reply.arguments)}))"
            item = {"type": "custom_tool_call", "call_id": reply.id, "name": "exec", "input": script}
        else:
            content = [{"type": "output_text", "text": reply}]
            item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        response = {"id": new_id("resp")}
        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return [
            _event("response.created", response=response),
            _event("response.output_item.done", item=item),
            _event("response.completed", response=response | {"usage": usage}),
        ]


class OpenAiChat:
    path = "/chat/completions"

    def tool_names(self, request):
        return [tool["function"]["name"] for tool in request.get("tools") or []]

    def tool_results(self, request):
        return [text_of(message["content"]) for message in request["messages"] if message["role"] == "tool"]

    def stream(self, request, reply):
        if isinstance(reply, ToolCall):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": reply.id, "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
            finish_reason = "tool_calls"
        else:
            delta = {"role": "assistant", "content": reply}
            finish_reason = "stop"
        chunk = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "created": 1, "model": request["model"]}
        usage = {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return [
            _data(chunk | {"choices": [{"index": 0, "delta": delta}]}),
            _data(chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage}),
            "data: [DONE]\n\n",
        ]


class GeminiContent:
    path = ":streamGenerateContent"

    def tool_names(self, request):
        names = []
        for tool in request.get("tools", []):
            names += [function["name"] for function in tool.get("functionDeclarations", [])]
        return names

    def tool_results(self, request):
        results = []
        for content in request["contents"]:
            responses = [part["functionResponse"] for part in content["parts"] if "functionResponse" in part]
            results += [str(response["response"]) for response in responses]
        return results

    def stream(self, _request, reply):
        if isinstance(reply, ToolCall):
            part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
        else:
            part = {"text": reply}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return [_data({"candidates": [candidate], "usageMetadata": usage})]


PROTOCOLS = [AnthropicMessages(), OpenAiResponses(), OpenAiChat(), GeminiContent()]
