"""Prints the tables of docs/benchmarks.md: `python bench/run.py [recall] [speed] [wide]`."""

import argparse
import multiprocessing
import os
import shutil
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import harness
from harness import homes, product

PEER_OFFLINE = {
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_NO_DAEMON": "1",
}
NewHome = Callable[[], Path]


def recall(_new_home: NewHome) -> None:
    scores = {path.name.partition(".")[0]: harness.recall_score.score(path) for path in harness.SETS}
    columns = ("R@1", "R@5", "R@10", "refused")
    harness.print_table(
        ("Set", *columns), ((name, *(str(s.get(c, "–")) for c in columns)) for name, s in scores.items())
    )


def generate(write: Callable[..., object], *arguments: object, **options: object) -> None:
    """In another process: a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(write, *arguments, **options).result()
    os.sync()


def ask_all(home: Path, workspace: Path, queries: list[str]) -> list[float]:
    with product.Mcp(home, "-w", workspace) as server:
        server.call("memory_search", query="warm up")
        time.sleep(3)  # a host starts its server well before the first question
        return harness.milliseconds(partial(server.call, "memory_search", query=query) for query in queries)


def speed(new_home: NewHome) -> None:
    imports = []
    for _run in range(3):
        generate(homes.write_scale, 2000, home := new_home(), "claude-code", tools=False)
        imports.append(harness.measured(home, product.COMMAND, "sync"))
    seconds, memory = sorted(imports)[1]
    main = home / "work/main"
    queries = harness.questions(300)
    rows = [
        ("First import", f"{seconds:.1f} s"),
        ("Peak memory", f"{memory:.0f} MB"),
        ("Packs and index", f"{harness.megabytes_in([home / 'work', home / '.cache']):.0f} MB"),
        ("Safety copies", f"{harness.megabytes_in([home / '.local']):.0f} MB"),
        ("A question through MCP, median / p95", f"{harness.spread(ask_all(home, main, queries))} ms"),
    ]
    cold = harness.milliseconds(partial(product.run, home, "search", "-w", main, "--", query) for query in queries[::7])
    rows.append(("`search` from a cold command line, median / p95", f"{harness.spread(cold)} ms"))
    rows.append(("`sync` with nothing new", f"{harness.median(partial(product.run, home, 'sync')):.0f} ms"))
    rows.append(("One more turn in a 200 MB log, stored and found through MCP", f"{one_more_turn(home, main):.0f} ms"))
    if peer := shutil.which("agentsview"):
        generate(homes.write_scale, 2000, theirs := new_home(), "claude-code", tools=False)
        peer_seconds, _memory = harness.measured(theirs, peer, "sync", **PEER_OFFLINE)
        rows.insert(1, ("agentsview's first import", f"{peer_seconds:.1f} s, {peer_seconds / seconds:.1f} times ours"))
    harness.print_table(("100,000 messages", "Measured"), rows)


def one_more_turn(home: Path, workspace: Path) -> float:
    log = homes.ClaudeCodeLog(home, workspace, "huge", datetime.now() - timedelta(days=1))
    while not log.path.exists() or log.path.stat().st_size < 200e6:
        log.say("user", f"step {log.time}")
        log.tool(os.urandom(25_000).hex())
        log.say("assistant", "done")
    product.run(home, "sync")
    os.sync()
    times = []
    with product.Mcp(home, "-w", workspace) as server:
        for word in (f"zq{os.urandom(5).hex()}" for _turn in range(21)):
            log.say("user", word)
            log.say("assistant", "noted")
            began = time.perf_counter()
            assert server.call("memory_search", query=word)["found"]
            times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def write_many_workspaces(home: Path) -> None:
    sessions = [s for group in homes.load_set(harness.SETS[0]) for s in group["sessions"]]
    groups = (
        {
            "workspace": f"w{n}" if n else "main",
            "sessions": [sessions[(4 * n + k) % len(sessions)] | {"id": f"{n}-{k}"} for k in range(4)],
        }
        for n in range(500)
    )
    homes.write_set(groups, home)


def wide(new_home: NewHome) -> None:
    """Every command and tool, on DSH logs with tool output."""
    stores = {
        "1,000 messages": partial(homes.write_scale, 20, seed=2),
        "100,000": partial(homes.write_scale, 2000, seed=3),
        "1,000,000": partial(homes.write_scale, 20_000, seed=4),
        "500 workspaces": write_many_workspaces,
    }
    columns = {}
    for name, write in stores.items():
        generate(write, home := new_home())
        seconds, memory = harness.measured(home, product.COMMAND, "sync")
        columns[name] = {"First import, s": f"{seconds:.1f}", "Its peak memory, MB": memory} | everything(home)
    harness.print_table(
        ("ms, unless stated", *columns), ((row, *(c[row] for c in columns.values())) for row in columns[name])
    )


def everything(home: Path) -> dict[str, object]:
    main = home / "work/main"
    queries = harness.questions(150)
    pack = product.ask(home, "timeline", "-w", main)["periods"][-1]["packs"][0]
    commands = {
        "sync": ["sync"],
        "status": ["status"],
        "search": ["search", queries[0], "-w", main],
        "search --all": ["search", queries[0], "--all"],
        "timeline": ["timeline", "-w", main],
        "read": ["read", pack, "-w", main],
        "expand": ["expand", pack, "-w", main],
        "pins": ["pins", "-w", main],
        "checkpoint": ["checkpoint", "-w", main],
        "checkpoints": ["checkpoints", "-w", main],
        "brain list": ["brain", "list", "-w", main],
    }
    row: dict[str, object] = {f"`{n}`": harness.median(partial(product.run, home, *c), 3) for n, c in commands.items()}
    row["`pin`"] = harness.median(lambda: product.run(home, "pin", os.urandom(9).hex(), "-w", main), 3)
    row["`memory_search`, median / p95"] = harness.spread(ask_all(home, main, queries))
    with product.Mcp(home, "-w", main) as server:
        server.call("memory_pins")
        time.sleep(3)
        tools = {"timeline": {}, "read": {"packageId": pack}, "expand": {"packageId": pack}, "pins": {}}
        row |= {
            f"`memory_{n}`": harness.median(partial(server.call, f"memory_{n}", **given)) for n, given in tools.items()
        }
        row["`memory_pin`"] = harness.median(lambda: server.call("memory_pin", text=os.urandom(9).hex()))
    for other in [path for path in sorted((home / "work").iterdir()) if path != main][:19]:
        product.run(home, "brain", "link", other, "-w", main, "--yes")
    row["`memory_search` over up to 20 brains"] = harness.spread(ask_all(home, main, queries))
    once = {
        "export --all": ["export", "--all", "--out", home / "export.jsonl"],
        "backup": ["backup", home / "backup.zip"],
        "doctor": ["doctor"],
        "forget --pack": ["forget", "--pack", pack, "--yes"],
    }
    return row | {
        f"`{name}`": harness.median(partial(product.run, home, *command), 1) for name, command in once.items()
    }


if __name__ == "__main__":
    tables = {"recall": recall, "speed": speed, "wide": wide}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")
    with harness.scratch_homes() as new_home:
        for table in parser.parse_args().tables or tables:
            tables[table](new_home)
