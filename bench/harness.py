"""What the benchmarks share: scratch homes, and timing the installed program from outside."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(os.environ.get("MEMORY_CALENDAR_SHARED", Path(__file__).resolve().parents[2] / "shared"))
"""Holds the recall sets, the generator of logs and the scorer, which are not ours to ship."""
os.environ.setdefault("MEMORY_CALENDAR", str(Path(sys.executable).with_name("memory-calendar")))
sys.path.insert(0, str(SHARED / "tools"))
sys.dont_write_bytecode = True

import homes  # noqa: E402
import product  # noqa: E402
import recall_score  # noqa: E402

__all__ = ["homes", "product", "recall_score"]
SETS = [SHARED / "recall" / f"{name}.jsonl.gz" for name in ("locomo", "beam", "cmrc")]


@contextmanager
def scratch_homes() -> Iterator[Callable[[], Path]]:
    """They are all deleted at the end: on some file systems, deleting slows the next run's writes."""
    root = Path(tempfile.mkdtemp(prefix="memory-calendar-bench-"))
    try:
        yield lambda: Path(tempfile.mkdtemp(dir=root))
    finally:
        shutil.rmtree(root)


def questions(count: int) -> list[str]:
    """Equally many from each recall set. The generated logs are made of the sets' paragraphs."""
    chosen = []
    for path in SETS:
        asked = [question["text"] for group in homes.load_set(path) for question in group["questions"]]
        chosen += asked[:: max(len(asked) * len(SETS) // count, 1)][: count // len(SETS)]
    return chosen


def measured(home: Path, *command: object, **variables: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one process."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], env=product.environment(home, **variables), cwd=home, stdout=subprocess.DEVNULL
    )
    _pid, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - began, _megabytes(usage)


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def milliseconds(calls: Iterable[Callable[[], object]]) -> list[float]:
    times = []
    for call in calls:
        began = time.perf_counter()
        call()
        times.append((time.perf_counter() - began) * 1000)
    return times


def median(call: Callable[[], object], runs: int = 7) -> float:
    return statistics.median(milliseconds([call] * runs))


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=20)[-1]:.1f}"


def megabytes_in(paths: Iterable[Path]) -> float:
    return sum(file.stat().st_blocks * 512 for path in paths for file in path.rglob("*")) / 1e6


def print_table(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    names = list(headings)
    for row in (names, ["---"] * len(names), *rows):
        print("| " + " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)
