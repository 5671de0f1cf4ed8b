"""A scripted model on loopback, which notes what the host has shown it."""

import json
import threading
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.real_hosts.protocols import PROTOCOLS, ToolCall

# The answer to a request that is no part of the conversation, such as one for a title.
SIDE_REPLY = "A scripted title"


@dataclass
class Turn:
    """What the model does with one prompt, and what it has seen while doing so."""

    prompt: str
    reply: str
    # If there is one, the model searches the memory for it before it replies.
    query: str | None = None

    # The names of the tools in the first request, with the host's prefix.
    first_tools: list[str] | None = None
    search_result: str | None = None
    # The bodies of all requests, as JSON.
    requests: list[str] = field(default_factory=list)

    def offered_name(self, tool):
        """Return the host's name for one of our tools, or None if the first request lacked it."""
        return next((name for name in self.first_tools or [] if name.endswith(tool)), None)

    def has_seen(self, text):
        return any(text in request for request in self.requests)

    def answer(self, protocol, request):
        self.requests.append(json.dumps(request, ensure_ascii=False))
        tools = protocol.tool_names(request)
        if not tools:
            return SIDE_REPLY
        if self.first_tools is None:
            self.first_tools = tools
            search_tool = self.offered_name("memory_search")
            if self.query and search_tool:
                return ToolCall(search_tool, {"query": self.query})
        elif results := protocol.tool_results(request):
            self.search_result = results[-1]
        return self.reply


class ScriptedModel(ThreadingHTTPServer):
    """Plays `turn`. It serves requests inside a `with` block."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turn = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        path = urlsplit(self.path).path
        protocol = next((protocol for protocol in PROTOCOLS if path.endswith(protocol.path)), None)
        if not protocol:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        request = json.loads(body)
        reply = self.server.turn.answer(protocol, request)
        stream = "".join(protocol.stream(request, reply)).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)
