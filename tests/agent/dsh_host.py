"""The real DSH in a scratch home, with its online parts off and a scripted model on loopback."""

import json
import os
import threading
import time
import uuid
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from deepseek_harness import DeepSeekHarness

from app.core.hosts.reading.lines import all_lines

CONTEXT_WINDOW = 100_000
# The share of the context window that the model reports as used, unless a test says otherwise.
LOW_PRESSURE = 0.1
TIMEOUT_SECONDS = 60
MODEL = {"provider": "deepseek-official", "model": "scripted"}
ONLINE_PLUGINS = [
    "deepseek-account",
    "llm-deepseek-account",
    "plugin-manager",
    "plugin-package-inventory-deepseek",
    "session-log-deepseek",
    "session-telemetry-otel",
    "tool-web",
    "web-deepseek-api",
    "web-fetch-http",
    "web-search-deepseek",
]
# The only environment variables that DSH takes over from the tests.
INHERITED_VARIABLES = ("PATH", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT")


def text(words):
    """Return a block in which the model says something."""
    return {"type": "text", "text": words}


def tool_use(name, **arguments):
    """Return a block in which the model calls a tool. Ours get the prefix that DSH gives them."""
    name = f"mcp__memory__{name}" if name.startswith("memory_") else name
    return {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": arguments}


def eventually(condition):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class ScriptedModel(BaseHTTPRequestHandler):
    """Streams each session's next scripted block. Sessions with no script, such as subagents, share one."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        block, pressure = self._next_step(request)
        self._send_stream(block, pressure)

    def _next_step(self, request):
        """Return the block to answer with, and the pressure to report. A compaction takes no step of the script."""
        host = self.server.host
        if not self.headers["x-deepseek-harness-compact"]:
            host.last_request = request
            session_id = self.headers["x-deepseek-harness-session-id"]
            script = host.scripts.get(session_id, host.subagent_script)
            if script:
                return script.popleft()
        return text("Done."), LOW_PRESSURE

    def _send_stream(self, block, pressure):
        stop_reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
        stream = {
            "message_start": {"message": {"usage": {"input_tokens": round(pressure * CONTEXT_WINDOW)}}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 10}},
            "message_stop": {},
        }
        body = "".join(f"event: {kind}\ndata: {json.dumps(data | {'type': kind})}\n\n" for kind, data in stream.items())
        self.wfile.write(f"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{body}".encode())


class DshHost:
    """A running DSH. It finds its MCP servers in the home's own config, as it does for a user."""

    def __init__(self, home, *plugin_configs):
        self.home = home
        self._plugin_configs = plugin_configs
        # What the model will answer, as pairs of a block and a pressure, by session id.
        self.scripts = defaultdict(deque)
        self.subagent_script = deque()
        self.last_request = None

    def __enter__(self):
        self._model = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
        self._model.host = self
        threading.Thread(target=self._model.serve_forever, kwargs={"poll_interval": 0.02}).start()
        url = f"http://127.0.0.1:{self._model.server_port}"
        overlay = self._write_config_overlay(url)
        self.sdk = DeepSeekHarness(
            cwd=str(self.home),
            dsh_home=str(self.home / ".dsh"),
            patches=(str(overlay),),
            base_url=url,
            api_key="none",
            initialize_timeout_seconds=TIMEOUT_SECONDS,
            request_timeout_seconds=TIMEOUT_SECONDS,
            **MODEL,
        )
        try:
            with patch.dict(os.environ, self._environment(), clear=True):
                self.sdk.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error):
        process = self.sdk.client._proc
        self.sdk.close()
        if process:
            # The SDK leaves the pipes to the garbage collector, which warns.
            process.stdout.close()
            process.stderr.close()
        self._model.shutdown()
        self._model.server_close()

    @property
    def offered_tools(self):
        return [tool["name"] for tool in self.last_request["tools"]]

    def session(self, workspace):
        self.sdk.client.initialize(cwd=str(workspace), **MODEL)
        session = self.sdk.start_session()
        session.get_working_directory()  # DSH creates a session only when it is first used.
        return Session(self, session)

    def resume(self, id):
        return Session(self, self.sdk.resume_session(id))

    def records(self, session="*"):
        """Return the records in the log of one session, or of all."""
        records = []
        for log in self.home.glob(f".dsh/sessions/*/{session}/session.v4.jsonl.zstd"):
            records += [json.loads(line) for line in all_lines(str(log))]
        return records

    def _write_config_overlay(self, model_url):
        """Write and return the config that points DSH at the scripted model, and turns its online plugins off."""
        models = [{"id": MODEL["model"], "contextWindow": CONTEXT_WINDOW, "maxTokens": 100}]
        compaction = {"thresholdRatio": 0.9, "maxTokens": 100, "headroomTokens": 0, "retainTokens": 0}
        plugins = [
            {"id": "llm-deepseek", "config": {"baseURL": model_url, "models": models}},
            {"id": "compaction-basic", "config": compaction},
        ]
        plugins += [{"id": plugin, "disabled": True} for plugin in ONLINE_PLUGINS]
        plugins += self._plugin_configs
        overlay = self.home / "test-host.yml"
        overlay.write_text(json.dumps(plugins))
        return overlay

    def _environment(self):
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        folders = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.home))
        return inherited | folders | {"DSH_TELEMETRY_DISABLED": "1", "LANG": "C.UTF-8"}


class Session:
    """One conversation in DSH."""

    def __init__(self, host, sdk):
        self._host = host
        self._sdk = sdk
        self.id = sdk.id

    def say(self, prompt, *blocks, pressure=LOW_PRESSURE):
        """One turn, in which the model gives these blocks in order. Returns its events once they are in the log."""
        script = self._host.scripts[self.id]
        for block in blocks:
            if isinstance(block, str):
                block = text(block)
            script.append((block, pressure))
        turn = self._sdk.run(prompt)
        assert turn.finish_reason == "completed"
        turn_end = max(event["seq"] for event in turn.events if event["type"] == "turn/end")
        eventually(lambda: any(record.get("seq", -1) >= turn_end for record in self._host.records(self.id)))
        return turn.events

    def ask(self, prompt, tool, reply="OK.", **arguments):
        """A turn with one call; returns the tool's answer as the model got it."""
        (answer,) = answers(self.say(prompt, tool_use(tool, **arguments), reply))
        return answer


def answers(events):
    """Return the tools' answers among a turn's events, parsed."""
    results = (event["data"]["message"]["content"][0]["text"] for event in events if event["type"] == "tool/result")
    return [json.loads(result.removeprefix("Error: ")) for result in results]
