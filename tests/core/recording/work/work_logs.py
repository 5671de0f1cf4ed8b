"""Shared by the tests of what is kept of the work."""

from collections import Counter
from pathlib import Path

from tests.support import ClaudeLog

TOOL_OUTPUT = Path(__file__).resolve().parents[3] / "fixtures/tool_output"
SECRET = "9f8Kq2" * 5


def tool_output(name):
    return (TOOL_OUTPUT / f"{name}.txt").read_text("utf-8")


class WorkLog(ClaudeLog):
    """A Claude Code session that calls tools."""

    branch = ""

    def add(self, kind, content, **fields):
        super().add(kind, content, gitBranch=self.branch, **fields)

    def call(self, name, **arguments):
        call_id = f"call-{self.id}-{self.time}"
        self.add("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
        return call_id

    def result(self, call_id, output, is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": is_error}
        self.add("user", [block], **fields)

    def run(self, command, output="", code=0):
        self.result(self.call("Bash", command=command), f"Exit code {code}\n{output}" if code else output, bool(code))

    def reply(self, id, output_tokens, text="", **fields):
        """Log one record of a reply. Without a text, it holds the reasoning."""
        block = {"type": "text", "text": text} if text else {"type": "thinking", "thinking": "Hm."}
        usage = {"input_tokens": 10, "output_tokens": output_tokens}
        self.add("assistant", [block], message={"id": id, "model": "opus", "usage": usage}, **fields)

    def subagent(self, machine, name="agent-1"):
        log = WorkLog(machine, self.cwd, id=name, start=self.time)
        log.path = self.path.with_suffix("") / "subagents" / f"{name}.jsonl"
        log.add("user", "The subagent's task", isSidechain=True, sessionId=self.id)
        return log


def actions_of(machine):
    machine.run("sync")
    return [action for row in machine.exported() for action in row.get("actions", [])]


def work_of(machine):
    """Return each stored action as its kind, its text and its outcome."""
    return [(action["kind"], action["text"], action.get("outcome", "")) for action in actions_of(machine)]


def output_tokens(machine):
    """Return the output tokens of each session."""
    machine.run("sync")
    totals = Counter()
    for row in machine.exported():
        for call in row.get("calls", []):
            totals[row["sessionId"]] += call.get("tokens", {}).get("output", 0)
    return dict(totals)


def branches_of(machine):
    machine.run("sync")
    return {row["branch"] for row in machine.exported() if "branch" in row}
