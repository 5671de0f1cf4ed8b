"""MCP clients for tests: one on a real process's stdio, and one that calls the service in this process."""

import asyncio
import json
import subprocess
from itertools import count

from app.agent.mcp.service import Service
from app.core.errors import UserError
from app.core.hosts.caller_rule import Request
from app.core.operations.memory import Memory
from app.core.system.platform import own_command

# The largest answer that every host passes on whole.
MAX_ANSWER_BYTES = 9000


class StdioClient:
    """Starts `memory-calendar mcp` with `arguments`, and talks to it. `roots` are the folders that it reports."""

    def __init__(self, *arguments, name="test", roots=None, **process_options):
        command = [own_command(), "mcp", *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **process_options)
        self.roots = roots
        self._ids = count()
        self.instructions = self._handshake(name)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        try:
            self.process.communicate(timeout=20)
            assert self.process.returncode == 0
        finally:
            self.process.kill()

    def write(self, message):
        """Send a dict as a JSON-RPC message, or a string as it is."""
        line = json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False) if isinstance(message, dict) else message
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def request(self, method, **params):
        """Send a request and return its reply. Meanwhile, answer the server's requests for the roots."""
        id = next(self._ids)
        self.write({"id": id, "method": method, "params": params})
        while True:
            message = json.loads(self.process.stdout.readline().decode())
            if message.get("method") == "roots/list":
                roots = [{"uri": root.as_uri()} for root in self.roots]
                self.write({"id": message["id"], "result": {"roots": roots}})
            elif message.get("id") == id:
                return message

    def call(self, tool, meta=None, **arguments):
        """Return a tool's answer, parsed."""
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=meta or {})["result"]
        (block,) = result["content"]
        answer = json.loads(block["text"])
        assert result["isError"] == ("error" in answer)
        return answer

    def _handshake(self, name):
        """Open as the hosts do: a probe in the newest protocol, then `initialize`. Returns the instructions."""
        client_info = {"name": name, "version": "1"}
        capabilities = {} if self.roots is None else {"roots": {"listChanged": True}}
        probe = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": client_info,
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        }
        self.request("server/discover", _meta=probe)
        reply = self.request(
            "initialize", protocolVersion="2025-06-18", capabilities=capabilities, clientInfo=client_info
        )
        self.write({"method": "notifications/initialized"})
        return reply["result"]["instructions"]


class DirectClient:
    """Calls the service in this process, which saves the second that the SDK takes to import."""

    def __init__(self, folder=None, clock=None, *, name="dsh-mcp-client", roots=None):
        """Without `clock`, it uses the system's."""
        self.name = name
        # None if the client cannot list any.
        self.roots = roots
        self.meta = {}
        self._memory = Memory(clock=clock)
        self._runner = asyncio.Runner()
        self._service = Service(self._memory, folder and str(folder), self._memory.clock.now())

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._runner.close()
        self._service.close()

    def text(self, tool, **arguments):
        """Return a tool's answer as the JSON text that the agent gets."""
        time = self._memory.clock.now()
        roots = [] if self.roots is None else None
        request = Request(tool, arguments, meta=self.meta, client=self.name, time=time, roots=roots)
        return self._runner.run(self._service.answer(request, ask_roots=self._list_roots))

    def call(self, tool, **arguments):
        """Return a tool's answer, parsed. A refusal is returned as the server would send it."""
        try:
            return json.loads(self.text(tool, **arguments))
        except UserError as error:
            return {"error": str(error)}

    def pages(self, tool, **arguments):
        """Return every page of a tool's answer, and check the size of each."""
        texts = [self.text(tool, **arguments)]
        while cursor := json.loads(texts[-1])["next"]:
            texts.append(self.text(tool, **arguments, cursor=cursor))
        assert max(len(text.encode()) for text in texts) <= MAX_ANSWER_BYTES
        return [json.loads(text) for text in texts]

    def idle(self, seconds):
        """Let the service's background task run."""
        self._runner.run(asyncio.sleep(seconds))

    async def _list_roots(self):
        return [str(root) for root in self.roots]
