"""The `report` table of `run.py`: a month's report when 100,000 messages fall in that month, in one workspace."""

import os
import random
import uuid
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

import harness
from harness import NewHome, homes, product

from app.core.clock import DayRange
from app.core.operations.access import EVERYWHERE
from app.core.operations.memory import Memory
from app.core.operations.reports import report
from app.core.operations.reports.markdown import as_markdown

SESSION_COUNT = 2000
TURNS_PER_SESSION = 25
DAY_COUNT = 30
# A session edits a file in every fifth turn, and ends with a commit.
TURNS_PER_EDIT = 5
FILE_COUNT = 800
RUNS = 21


def print_report_table(new_home: NewHome) -> None:
    home = harness.home_with_logs(new_home, write_logs)
    product.run(home, "sync")
    os.sync()
    days = DayRange(date.today() - timedelta(days=DAY_COUNT), date.today())

    with product.Mcp(home, "-w", harness.main_workspace(home)) as server:
        call = partial(server.call, "memory_report", **{"from": str(days.first), "to": str(days.last)})
        assert call()["next"]
        mcp_ms = harness.median_ms(call, RUNS)

    # As on the window's threads, which leave catching up to another process.
    with patch.dict(os.environ, product.environment(home), clear=True), Memory(catches_up=False) as memory:
        whole_report = partial(report, memory, EVERYWHERE, days)
        result = whole_report()
        assert len(result.workspaces[0].sessions) == SESSION_COUNT
        operation_ms = harness.median_ms(whole_report, RUNS)
        markdown_ms = harness.median_ms(partial(as_markdown, result), RUNS)

    rows = [
        ("`memory_report`, looking for new turns included", mcp_ms),
        ("The whole report, in a running process", operation_ms),
        ("Writing it as Markdown", markdown_ms),
    ]
    harness.print_table(["A month of 100,000 messages", "Median, ms"], rows)


def write_logs(home: Path) -> None:
    """Writes Claude Code sessions whose messages are paragraphs of the coding sets."""
    paragraphs = []
    for path in harness.CODING_SETS:
        for group in homes.load_set(path):
            for session in group["sessions"]:
                for message in session["messages"]:
                    paragraphs += [part for part in message["text"].split("\n\n") if 30 < len(part) < 600]

    rng = random.Random(1)
    workspace = homes.workspace(home, "main")
    for number in range(SESSION_COUNT):
        start = datetime.now() - timedelta(hours=1, days=(DAY_COUNT - 1) * number / SESSION_COUNT)
        log = homes.ClaudeCodeLog(home, workspace, str(uuid.uuid4()), start)
        for turn in range(TURNS_PER_SESSION):
            log.say("user", rng.choice(paragraphs))
            if turn % TURNS_PER_EDIT == 0:
                file = workspace / f"src/module_{rng.randrange(FILE_COUNT)}.py"
                use_tool(log, "Edit", {"file_path": str(file), "old_string": "a", "new_string": "b"}, "Updated.")
            log.say("assistant", "\n\n".join(rng.choices(paragraphs, k=3)))
        commit_output = f"[main {rng.getrandbits(28):07x}] Step {number}\n 5 files changed"
        use_tool(log, "Bash", {"command": f"git commit -am 'Step {number}'"}, commit_output)


def use_tool(log: homes.ClaudeCodeLog, name: str, arguments: dict[str, str], output: str) -> None:
    call_id = f"toolu_{uuid.uuid4().hex}"
    log.append("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
    log.append("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output}])
