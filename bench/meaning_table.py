"""The `meaning` table of `run.py`: the model on the `speed` table's 100,000 messages. It needs Linux."""

from pathlib import Path

import harness
import speed_table
from harness import NewHome, product, recall_score
from speed_table import Row

MEASURED_QUESTIONS = 50


def print_meaning_table(new_home: NewHome) -> None:
    home = harness.home_with_logs(new_home, speed_table.write_logs)
    product.run(home, "sync")
    queries = harness.sample_questions(speed_table.QUESTION_COUNT)
    megabytes_without = server_megabytes(home, queries)
    install = [product.COMMAND, "meaning", "install", "--yes"]
    # Like the scorer, this keeps the download in the ordinary cache.
    cost = harness.measure_process(home, install, HF_HOME=recall_score.MODEL_CACHE)
    rows: list[Row] = [("Installing, and embedding everything", f"{cost.seconds / 60:.1f} min")]
    rows += speed_table.search_rows(home, queries)
    rows.append(("An MCP server grows by", f"{server_megabytes(home, queries) - megabytes_without:.0f} MB"))
    harness.print_table(["100,000 messages, with the model", "Measured"], rows)


def server_megabytes(home: Path, queries: list[str]) -> float:
    """Returns the most memory that an MCP server held while it answered some of the questions."""
    with product.Mcp(home, "-w", harness.main_workspace(home)) as server:
        for query in queries[:: len(queries) // MEASURED_QUESTIONS]:
            server.call("memory_search", query=query)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    kilobytes = status.partition("VmHWM:")[2].split()[0]
    return int(kilobytes) / 1024
