"""MCP clients for tests: one on a real process's stdio, and one that calls the service in this process."""

import asyncio
import json
import subprocess
from itertools import count

from app.agent.mcp.service import Service
from app.core.callers.identify import Request
from app.core.errors import UserError
from app.core.operations.memory import Memory
from app.core.system.platform import own_command


class StdioClient:
    """Opens as the hosts do: a probe in the newest protocol, then `initialize`."""

    def __init__(self, *arguments, name="test", roots=None, **process_options):
        command = [own_command(), "mcp", *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **process_options)
        self.roots = roots
        self._ids = count()
        about = {"name": name, "version": "1"}
        capabilities = {} if roots is None else {"roots": {"listChanged": True}}
        probe = {"protocolVersion": "2026-07-28", "clientInfo": about, "clientCapabilities": capabilities}
        self.request("server/discover", _meta={f"io.modelcontextprotocol/{key}": v for key, v in probe.items()})
        opening = self.request("initialize", protocolVersion="2025-06-18", capabilities=capabilities, clientInfo=about)
        self.instructions = opening["result"]["instructions"]
        self.write({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        try:
            self.process.communicate(timeout=20)
            assert self.process.returncode == 0
        finally:
            self.process.kill()

    def write(self, message):
        line = json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False) if isinstance(message, dict) else message
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def request(self, method, **params):
        id = next(self._ids)
        self.write({"id": id, "method": method, "params": params})
        while True:
            message = json.loads(self.process.stdout.readline().decode())
            if message.get("method") == "roots/list":
                self.write({"id": message["id"], "result": {"roots": [{"uri": root.as_uri()} for root in self.roots]}})
            elif message.get("id") == id:
                return message

    def call(self, tool, meta=None, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=meta or {})["result"]
        (block,) = result["content"]
        answer = json.loads(block["text"])
        assert result["isError"] == ("error" in answer)
        return answer


class DirectClient:
    """Spares a test the SDK's second of importing."""

    def __init__(self, folder=None):
        self._memory = Memory()
        self._runner = asyncio.Runner()
        self._service = Service(self._memory, folder and str(folder), self._memory.clock.now())

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._runner.close()
        self._service.close()

    def text(self, tool, **arguments):
        request = Request(tool, arguments, {}, "dsh-mcp-client", self._memory.clock.now(), [])
        return self._runner.run(self._service.answer(request, None))

    def call(self, tool, **arguments):
        try:
            return json.loads(self.text(tool, **arguments))
        except UserError as error:
            return {"error": str(error)}

    def pages(self, tool, **arguments):
        texts = [self.text(tool, **arguments)]
        while cursor := json.loads(texts[-1])["next"]:
            texts.append(self.text(tool, **arguments, cursor=cursor))
        assert max(len(text.encode()) for text in texts) <= 9000
        return [json.loads(text) for text in texts]

    def idle(self, seconds):
        """Lets the server's own work run."""
        self._runner.run(asyncio.sleep(seconds))
