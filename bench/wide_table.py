"""The `wide` table of `run.py`: the commands and the MCP tools, timed on generated DSH logs of four sizes."""

import os
import time
from functools import partial
from pathlib import Path

import harness
from harness import NewHome, homes, product

# The last column has many workspaces, with a few short sessions in each.
WORKSPACE_COUNT = 500
SESSIONS_PER_WORKSPACE = 4

QUESTION_COUNT = 150
COMMAND_RUNS = 3
# With the workspace's own brain, a search then covers 20.
MAX_LINKED_BRAINS = 19

# Results by the heading of their row. A float is printed as a whole number.
Cells = dict[str, float | str]


def print_wide_table(new_home: NewHome) -> None:
    # A generated session has 50 messages, and tool output as well.
    log_writers = {
        "1,000 messages": partial(homes.write_scale, 20, seed=2),
        "100,000": partial(homes.write_scale, 2000, seed=3),
        "1,000,000": partial(homes.write_scale, 20_000, seed=4),
        "500 workspaces": write_many_workspaces,
    }
    columns = []
    for write_logs in log_writers.values():
        home = harness.home_with_logs(new_home, write_logs)
        columns.append(measure_column(home))

    rows = []
    for heading in columns[0]:
        cells = [column[heading] for column in columns]
        rows.append([heading, *cells])
    harness.print_table(["ms, unless stated", *log_writers], rows)


def write_many_workspaces(home: Path) -> None:
    """Deals the sessions of the LoCoMo set out to the workspaces, and starts over when they run out."""
    source_sessions = []
    for group in homes.load_set(harness.RECALL_SETS["locomo"]):
        source_sessions += group["sessions"]

    groups = []
    for workspace_number in range(WORKSPACE_COUNT):
        sessions = []
        for session_number in range(SESSIONS_PER_WORKSPACE):
            position = workspace_number * SESSIONS_PER_WORKSPACE + session_number
            source = source_sessions[position % len(source_sessions)]
            sessions.append(source | {"id": f"{workspace_number}-{session_number}"})
        name = "main" if workspace_number == 0 else f"w{workspace_number}"
        groups.append({"workspace": name, "sessions": sessions})
    homes.write_set(groups, home)


def measure_column(home: Path) -> Cells:
    """Imports a home's logs and times everything on them. The order matters, because some steps change the memory."""
    first_import = harness.measure_process(home, [product.COMMAND, "sync"])
    cells: Cells = {
        "First import, s": f"{first_import.seconds:.1f}",
        "Its peak memory, MB": first_import.peak_megabytes,
    }

    queries = harness.sample_questions(QUESTION_COUNT)
    timeline = product.ask(home, "timeline", "-w", harness.main_workspace(home))
    pack_id = timeline["periods"][-1]["packs"][0]

    cells |= time_quick_commands(home, query=queries[0], pack_id=pack_id)
    search_times = harness.time_mcp_searches(home, queries)
    cells["`memory_search`, median / p95"] = harness.median_and_p95(search_times)
    cells |= time_other_tools(home, pack_id)

    link_other_brains(home)
    linked_search_times = harness.time_mcp_searches(home, queries)
    cells["`memory_search` over up to 20 brains"] = harness.median_and_p95(linked_search_times)

    cells |= time_slow_commands(home, pack_id)
    return cells


def time_quick_commands(home: Path, query: str, pack_id: str) -> Cells:
    workspace = harness.main_workspace(home)
    commands = {
        "sync": ["sync"],
        "status": ["status"],
        "search": ["search", query, "-w", workspace],
        "search --all": ["search", query, "--all"],
        "timeline": ["timeline", "-w", workspace],
        "read": ["read", pack_id, "-w", workspace],
        "expand": ["expand", pack_id, "-w", workspace],
        "pins": ["pins", "-w", workspace],
        "checkpoint": ["checkpoint", "-w", workspace],
        "checkpoints": ["checkpoints", "-w", workspace],
        "brain list": ["brain", "list", "-w", workspace],
    }
    cells: Cells = {}
    for name, arguments in commands.items():
        cells[f"`{name}`"] = harness.median_ms(partial(product.run, home, *arguments), runs=COMMAND_RUNS)

    def pin() -> None:
        product.run(home, "pin", new_pin_text(), "-w", workspace)

    cells["`pin`"] = harness.median_ms(pin, runs=COMMAND_RUNS)
    return cells


def time_other_tools(home: Path, pack_id: str) -> Cells:
    """Times the MCP tools that read and pin, on one warmed-up server."""
    arguments_by_tool = {
        "memory_timeline": {},
        "memory_read": {"packageId": pack_id},
        "memory_expand": {"packageId": pack_id},
        "memory_pins": {},
    }
    cells: Cells = {}
    with product.Mcp(home, "-w", harness.main_workspace(home)) as server:
        server.call("memory_pins")
        time.sleep(harness.SERVER_WARM_UP_SECONDS)
        for tool, arguments in arguments_by_tool.items():
            cells[f"`{tool}`"] = harness.median_ms(partial(server.call, tool, **arguments))
        cells["`memory_pin`"] = harness.median_ms(lambda: server.call("memory_pin", text=new_pin_text()))
    return cells


def new_pin_text() -> str:
    """Returns a random text, because pinning the same text twice would store nothing the second time."""
    return os.urandom(9).hex()


def link_other_brains(home: Path) -> None:
    workspace = harness.main_workspace(home)
    others = sorted(path for path in workspace.parent.iterdir() if path != workspace)
    for other in others[:MAX_LINKED_BRAINS]:
        product.run(home, "brain", "link", other, "-w", workspace, "--yes")


def time_slow_commands(home: Path, pack_id: str) -> Cells:
    """Times one run of each command that goes through the whole memory."""
    commands = {
        "export --all": ["export", "--all", "--out", home / "export.jsonl"],
        "backup": ["backup", home / "backup.zip"],
        "doctor": ["doctor"],
        "forget --pack": ["forget", "--pack", pack_id, "--yes"],
    }
    cells: Cells = {}
    for name, arguments in commands.items():
        cells[f"`{name}`"] = harness.elapsed_ms(partial(product.run, home, *arguments))
    return cells
