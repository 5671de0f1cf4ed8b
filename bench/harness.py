"""What the tables of `run.py` share: scratch homes, questions, and timing the installed program from outside."""

import multiprocessing
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from app.core.system.folders import Folders

# The folder with the recall sets, the log generator and the scorer, which are not part of this repository.
SHARED = Path(os.environ.get("MEMORY_CALENDAR_SHARED", Path(__file__).resolve().parents[2] / "shared"))

# `product` reads this variable when it is imported. The default is the command installed beside this Python.
os.environ.setdefault("MEMORY_CALENDAR", str(Path(sys.executable).with_name("memory-calendar")))
sys.path.insert(0, str(SHARED / "tools"))
# Importing the tools must not leave a `__pycache__` in their folder.
sys.dont_write_bytecode = True

import homes  # noqa: E402
import product  # noqa: E402
import recall_score  # noqa: E402

# `homes` writes hosts' logs, `product` runs the command and its MCP server, and `recall_score` scores a recall set.
__all__ = ["homes", "product", "recall_score"]

CODING_SETS = [SHARED / "recall" / f"coding-{language}.jsonl.gz" for language in ("en", "zh")]
RECALL_SETS = {name: SHARED / "recall" / f"{name}.jsonl.gz" for name in ("locomo", "beam", "cmrc")}
# A host starts its MCP server well before the first question, so the benchmarks give it this long to get ready.
SERVER_WARM_UP_SECONDS = 3
# The unit of `st_blocks`.
DISK_BLOCK_BYTES = 512

# Creates an empty home folder and returns it.
NewHome = Callable[[], Path]


class ProcessCost(NamedTuple):
    """How long a process ran, and the most memory that it held."""

    seconds: float
    peak_megabytes: float


@contextmanager
def scratch_homes() -> Iterator[NewHome]:
    """Yields a function that creates home folders.

    They are all deleted at the end and not one by one, because on some file systems deleting slows the next writes.
    """
    root = Path(tempfile.mkdtemp(prefix="memory-calendar-bench-"))
    try:
        yield lambda: Path(tempfile.mkdtemp(dir=root))
    finally:
        shutil.rmtree(root)


def home_with_logs(new_home: NewHome, write_logs: Callable[[Path], object]) -> Path:
    """Creates a home, has `write_logs` fill it, and flushes the logs to the disk.

    The logs are written in another process, to keep this one small: the peak memory that is reported for a child
    process is never below the size of its parent.
    """
    home = new_home()
    with ProcessPoolExecutor(max_workers=1, mp_context=multiprocessing.get_context("spawn")) as pool:
        pool.submit(write_logs, home).result()
    os.sync()
    return home


def main_workspace(home: Path) -> Path:
    """Returns the workspace that the benchmarks ask in. `homes.write_scale` puts half of its sessions there."""
    return home / "work/main"


def product_folders(home: Path) -> Folders:
    """Returns the folders that the product uses when it is run in `home`."""
    with patch.dict(os.environ, product.environment(home), clear=True):
        return Folders.of_user()


def sample_questions(count: int) -> list[str]:
    """Returns equally many questions from each recall set, spread evenly over the set.

    They suit the generated logs, which are made of the sets' paragraphs.
    """
    count_per_set = count // len(RECALL_SETS)
    sample = []
    for path in RECALL_SETS.values():
        questions = []
        for group in homes.load_set(path):
            questions += [question["text"] for question in group["questions"]]
        step = max(len(questions) * len(RECALL_SETS) // count, 1)
        sample += questions[::step][:count_per_set]
    return sample


def measure_process(home: Path, command: Sequence[str], **variables: str) -> ProcessCost:
    """Runs a command with `home` as its home folder, and with `variables` added to its environment."""
    start = time.perf_counter()
    environment = product.environment(home, **variables)
    process = subprocess.Popen(command, env=environment, cwd=home, stdout=subprocess.DEVNULL)
    # Unlike `Popen.wait`, this also returns the resources that the process used.
    _pid, status, usage = os.wait4(process.pid, 0)
    # Without a return code, `Popen` would warn that the process is still running.
    process.returncode = status
    if status:
        raise RuntimeError(f"{command} failed")
    return ProcessCost(seconds=time.perf_counter() - start, peak_megabytes=_peak_megabytes(usage))


def _peak_megabytes(usage: resource.struct_rusage) -> float:
    # macOS reports bytes, and Linux kilobytes.
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / units_per_megabyte


def elapsed_ms(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def median_ms(call: Callable[[], object], runs: int = 7) -> float:
    return statistics.median(elapsed_ms(call) for _run in range(runs))


def time_mcp_searches(home: Path, queries: Iterable[str]) -> list[float]:
    """Asks each query of one warmed-up MCP server in the main workspace. Returns the times in milliseconds."""
    with product.Mcp(home, "-w", main_workspace(home)) as server:
        server.call("memory_search", query="warm up")
        time.sleep(SERVER_WARM_UP_SECONDS)
        return [elapsed_ms(partial(server.call, "memory_search", query=query)) for query in queries]


def median_and_p95(times: Sequence[float]) -> str:
    p95 = statistics.quantiles(times, n=20)[-1]
    return f"{statistics.median(times):.1f} / {p95:.1f}"


def megabytes_on_disk(*folders: Path) -> float:
    blocks = 0
    for folder in folders:
        blocks += sum(path.stat().st_blocks for path in folder.rglob("*"))
    return blocks * DISK_BLOCK_BYTES / 1e6


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table. A cell that is a float is rounded to a whole number."""
    _print_row(headings)
    _print_row(["---"] * len(headings))
    for row in rows:
        _print_row(row)
    print(flush=True)


def _print_row(cells: Sequence[object]) -> None:
    texts = [f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |")
