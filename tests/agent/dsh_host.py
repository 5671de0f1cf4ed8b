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

from app.core.hosts.lines import all_lines

WINDOW = 100_000
SECONDS = 60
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
INHERITED = ("PATH", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT")


def text(words):
    return {"type": "text", "text": words}


def tool_use(name, **arguments):
    name = f"mcp__memory__{name}" if name.startswith("memory_") else name
    return {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": arguments}


def eventually(condition):
    deadline = time.monotonic() + SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Model(BaseHTTPRequestHandler):
    """Streams each session's next scripted block. Sessions with no script, such as subagents, share one."""

    def do_POST(self):
        host = self.server.host
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        block = text("Done.")
        pressure = 0.1
        if not self.headers["x-deepseek-harness-compact"]:
            host.last_request = request
            if script := host.scripts.get(self.headers["x-deepseek-harness-session-id"], host.subagent_script):
                block, pressure = script.popleft()
        stop_reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
        stream = {
            "message_start": {"message": {"usage": {"input_tokens": round(pressure * WINDOW)}}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 10}},
            "message_stop": {},
        }
        body = "".join(f"event: {kind}\ndata: {json.dumps(data | {'type': kind})}\n\n" for kind, data in stream.items())
        self.wfile.write(f"HTTP/1.0 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{body}".encode())


class DshHost:
    """It finds its MCP servers in the home's own config, as it does for a user."""

    def __init__(self, home, *more_rows):
        self.home = home
        self._more_rows = more_rows
        self.scripts = defaultdict(deque)
        self.subagent_script = deque()
        self.last_request = None

    def __enter__(self):
        self._model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
        self._model.host = self
        threading.Thread(target=self._model.serve_forever, kwargs={"poll_interval": 0.02}).start()
        url = f"http://127.0.0.1:{self._model.server_port}"
        models = [{"id": MODEL["model"], "contextWindow": WINDOW, "maxTokens": 100}]
        compaction = {"thresholdRatio": 0.9, "maxTokens": 100, "headroomTokens": 0, "retainTokens": 0}
        rows = [
            {"id": "llm-deepseek", "config": {"baseURL": url, "models": models}},
            {"id": "compaction-basic", "config": compaction},
            *({"id": plugin, "disabled": True} for plugin in ONLINE_PLUGINS),
            *self._more_rows,
        ]
        overlay = self.home / "test-host.yml"
        overlay.write_text(json.dumps(rows))
        self.sdk = DeepSeekHarness(
            cwd=str(self.home),
            dsh_home=str(self.home / ".dsh"),
            patches=(str(overlay),),
            base_url=url,
            api_key="none",
            initialize_timeout_seconds=SECONDS,
            request_timeout_seconds=SECONDS,
            **MODEL,
        )
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.home))
        try:
            with patch.dict(os.environ, environment | {"DSH_TELEMETRY_DISABLED": "1", "LANG": "C.UTF-8"}, clear=True):
                self.sdk.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error):
        process = self.sdk.client._proc
        self.sdk.close()
        for pipe in (process.stdout, process.stderr) if process else ():
            pipe.close()  # the SDK leaves them to the garbage collector, which warns
        self._model.shutdown()
        self._model.server_close()

    @property
    def offered_tools(self):
        return [tool["name"] for tool in self.last_request["tools"]]

    def session(self, workspace):
        self.sdk.client.initialize(cwd=str(workspace), **MODEL)
        session = self.sdk.start_session()
        session.get_working_directory()  # DSH creates it only when it is first used
        return Session(self, session)

    def resume(self, id):
        return Session(self, self.sdk.resume_session(id))

    def records(self, session="*"):
        logs = self.home.glob(f".dsh/sessions/*/{session}/session.v4.jsonl.zstd")
        return [json.loads(line) for log in logs for line in all_lines(str(log))]


class Session:
    def __init__(self, host, sdk):
        self._host = host
        self._sdk = sdk
        self.id = sdk.id

    def say(self, prompt, *blocks, pressure=0.1):
        """One turn, in which the model gives these blocks in order. Returns its events once they are in the log."""
        self._host.scripts[self.id].extend((text(b) if isinstance(b, str) else b, pressure) for b in blocks)
        turn = self._sdk.run(prompt)
        assert turn.finish_reason == "completed"
        last = max(event["seq"] for event in turn.events if event["type"] == "turn/end")
        eventually(lambda: any(record.get("seq", -1) >= last for record in self._host.records(self.id)))
        return turn.events

    def ask(self, prompt, tool, reply="OK.", **arguments):
        """A turn with one call; returns the tool's answer as the model got it."""
        (answer,) = answers(self.say(prompt, tool_use(tool, **arguments), reply))
        return answer


def answers(events):
    results = (event["data"]["message"]["content"][0]["text"] for event in events if event["type"] == "tool/result")
    return [json.loads(result.removeprefix("Error: ")) for result in results]
