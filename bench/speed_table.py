"""The `speed` table of `run.py`: importing and searching 100,000 messages of generated Claude Code logs."""

import os
import shutil
import statistics
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import harness
from harness import NewHome, ProcessCost, homes, product

# A generated session has 50 messages.
SESSION_COUNT = 2000
IMPORT_RUNS = 3
QUESTION_COUNT = 300
# Starting a process for each question is slow, so the command line is asked only every seventh one.
COMMAND_LINE_QUESTION_STEP = 7

HUGE_LOG_BYTES = 200_000_000
# Each tool output in the huge log is this many random bytes, written in hexadecimal.
TOOL_OUTPUT_BYTES = 25_000
NEW_TURN_COUNT = 21

# These keep agentsview, the program that the import is compared with, off the network and in one process.
AGENTSVIEW_VARIABLES = {
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_NO_DAEMON": "1",
}

# What was measured, and the result with its unit.
Row = tuple[str, str]


def print_speed_table(new_home: NewHome) -> None:
    import_costs = []
    for _run in range(IMPORT_RUNS):
        home = harness.home_with_logs(new_home, write_logs)
        import_costs.append(harness.measure_process(home, [product.COMMAND, "sync"]))
    median_import = statistics.median_low(import_costs)

    # The other measurements use the home that was imported last.
    queries = harness.sample_questions(QUESTION_COUNT)
    rows = import_rows(home, median_import)
    rows += search_rows(home, queries)
    rows += update_rows(home)

    if agentsview := shutil.which("agentsview"):
        # Its row goes directly under that of our own import.
        rows.insert(1, agentsview_row(agentsview, new_home, our_seconds=median_import.seconds))
    harness.print_table(["100,000 messages", "Measured"], rows)


def write_logs(home: Path) -> None:
    homes.write_scale(SESSION_COUNT, home, "claude-code", tools=False)


def import_rows(home: Path, cost: ProcessCost) -> list[Row]:
    """Returns the time, the memory and the disk space that the first import took."""
    folders = harness.product_folders(home)
    return [
        ("First import", f"{cost.seconds:.1f} s"),
        ("Peak memory", f"{cost.peak_megabytes:.0f} MB"),
        ("Packs and index", f"{harness.megabytes_on_disk(folders.data, folders.cache):.0f} MB"),
    ]


def search_rows(home: Path, queries: list[str]) -> list[Row]:
    """Times searches through a running MCP server, and through a new process for each."""
    mcp_times = harness.time_mcp_searches(home, queries)

    workspace = harness.main_workspace(home)
    command_times = []
    for query in queries[::COMMAND_LINE_QUESTION_STEP]:
        search = partial(product.run, home, "search", "-w", workspace, "--", query)
        command_times.append(harness.elapsed_ms(search))

    return [
        ("A question through MCP, median / p95", f"{harness.median_and_p95(mcp_times)} ms"),
        ("`search` from a cold command line, median / p95", f"{harness.median_and_p95(command_times)} ms"),
    ]


def update_rows(home: Path) -> list[Row]:
    """Times catching up with the logs, when nothing is new and when one turn is."""
    sync_ms = harness.median_ms(partial(product.run, home, "sync"))
    new_turn_ms = time_new_turn(home)
    return [
        ("`sync` with nothing new", f"{sync_ms:.0f} ms"),
        ("One more turn in a 200 MB log, stored and found through MCP", f"{new_turn_ms:.0f} ms"),
    ]


def time_new_turn(home: Path) -> float:
    """Returns the median milliseconds of a search for a word that has just been added to a huge log."""
    log = write_huge_log(home)
    product.run(home, "sync")
    os.sync()

    times = []
    with product.Mcp(home, "-w", harness.main_workspace(home)) as server:
        for _turn in range(NEW_TURN_COUNT):
            unique_word = f"zq{os.urandom(5).hex()}"
            log.say("user", unique_word)
            log.say("assistant", "noted")
            start = time.perf_counter()
            answer = server.call("memory_search", query=unique_word)
            times.append((time.perf_counter() - start) * 1000)
            assert answer["found"]
    return statistics.median(times)


def write_huge_log(home: Path) -> homes.ClaudeCodeLog:
    """Writes one session that is mostly tool output. Returns its log, so that turns can be added."""
    yesterday = datetime.now() - timedelta(days=1)
    log = homes.ClaudeCodeLog(home, harness.main_workspace(home), "huge", yesterday)
    while not log.path.exists() or log.path.stat().st_size < HUGE_LOG_BYTES:
        log.say("user", f"step {log.time}")
        log.tool(os.urandom(TOOL_OUTPUT_BYTES).hex())
        log.say("assistant", "done")
    return log


def agentsview_row(command: str, new_home: NewHome, our_seconds: float) -> Row:
    """Times agentsview's first import of the same logs, in a home of its own."""
    home = harness.home_with_logs(new_home, write_logs)
    seconds = harness.measure_process(home, [command, "sync"], **AGENTSVIEW_VARIABLES).seconds
    return "agentsview's first import", f"{seconds:.1f} s, {seconds / our_seconds:.1f} times ours"
