"""A pasted error finds its earlier occurrence, with what followed it."""

import re
from pathlib import Path

import pytest

DEADLOCK = "E   psycopg.errors.DeadlockDetected: process 412 waits for a lock"


def failing(machine, error=DEADLOCK, id="failed"):
    log = machine.session(id=id, days_ago=5)
    log.user("The tests are red")
    log.command("pytest tests/pay", error, exit_code=1)
    return log


def first_hit(machine, query="DeadlockDetected"):
    machine.run("sync")
    return machine.search(query)["hits"][0]


def test_the_hit_shows_the_steps_up_to_the_pass_also_in_a_later_pack(machine):
    log = failing(machine)
    log.command("cat pay/hook.py", "…")
    log.edit(machine.workspace() / "pay/hook.py", "a", "b")
    log.command("pytest tests/pay", "E   AssertionError: 1 != 2", exit_code=1)
    log.command("pytest tests/search", "3 passed")
    log.turn("Go on", "I will.", pressure=0.9)
    log.user("Try again")
    log.edit(machine.workspace() / "pay/hook.py", "c", "d\ne")
    log.command("uv run pytest -q tests/pay", "9 passed")
    log.edit(machine.workspace() / "README.md", "a", "b")
    hit = first_hit(machine)
    error, followed = hit["snippet"].split(" → ")
    assert error.startswith("✗ ")
    assert "DeadlockDetected: process 412" in error
    assert followed == "$ pytest tests/search ✓; ✎ pay/hook.py +3 −2; $ uv run pytest -q tests/pay ✓"
    assert hit["fix"] == "passed"


def test_the_hit_says_if_it_never_passed(machine):
    log = failing(machine)
    log.edit(machine.workspace() / "pay/hook.py", "a", "b")
    log.command("pytest tests/pay", DEADLOCK, exit_code=1)
    hit = first_hit(machine)
    assert hit["snippet"].endswith("pytest tests/pay never passed")
    assert hit["fix"] == "never-passed"


def test_nothing_is_claimed_if_the_last_try_has_no_result(machine):
    failing(machine).call("bash", {"command": "pytest tests/pay"})
    hit = first_hit(machine)
    assert "fix" not in hit
    assert "passed" not in hit["snippet"]


def test_the_error_is_shown_before_talk_about_it_but_ranks_below_talk_otherwise(machine):
    failing(machine).assistant("That DeadlockDetected comes from the order of the locks.")
    machine.talk(
        "On the busy staging database, how long does a worker process wait for a row lock at night?", id="talk"
    )
    assert first_hit(machine)["snippet"].startswith("✗ ")
    assert machine.found("process waits lock") == ["talk", "failed"]
    assert machine.found("the error where a process waits for a lock") == ["failed", "talk"]


ERRORS = {
    "python": (
        "File \"/home/a/app/orders.py\", line 42, in load\nKeyError: 'coupon_id'",
        "Traceback (most recent call last):\n  File \"C:\\dev\\shop\\cart.py\", line 7, in load\nKeyError: 'coupon_id'",
    ),
    "tsc": (
        "src/cart.ts(12,5): error TS2322: Type 'string' is not assignable to type 'number'.",
        "lib/view/list.tsx(301,17): error TS2322: Type 'string' is not assignable to type 'number'.",
    ),
    "cargo": (
        "error[E0382]: borrow of moved value: `config`\n --> src/main.rs:14:20",
        "error[E0382]: borrow of moved value: `config`\n  --> crates/cli/src/run.rs:88:9",
    ),
    "go": (
        "panic: assignment to entry in nil map\n\t/home/a/store/cache.go:19 +0x2c",
        "panic: assignment to entry in nil map goroutine 57 /srv/x/index.go:203 +0x1f4",
    ),
    "node": (
        "2026-03-01T10:22:31.004Z Error: connect ECONNREFUSED 127.0.0.1:5432 (request req_8f3k2a)",
        "\x1b[31m2026-05-09T01:02:03.999Z Error: connect ECONNREFUSED 10.0.0.7:6543 "
        "(request req_77zq1b)\x1b[0m 上次怎么解决的",
    ),
    "postgres": (
        'ERROR: relation "invoices" does not exist at character 15',
        'ERROR: relation "invoices" does not exist at character 230',
    ),
}


@pytest.fixture
def with_errors(machine):
    for id, (error, _pasted) in ERRORS.items():
        failing(machine, error, id)
    machine.run("sync")
    return machine


def test_paths_line_numbers_ids_and_times_may_differ(with_errors):
    for id, (_error, pasted) in ERRORS.items():
        assert with_errors.found(pasted) == [id], pasted


def test_another_error_in_the_same_place_is_no_match(with_errors):
    for pasted in (
        'File "/home/a/app/orders.py", line 42, in load\nZeroDivisionError: division by zero',
        "KeyError: 'basket'",
        'ERROR: relation "refunds" does not exist at character 15',
        "src/cart.ts(12,5): error TS2307: Cannot find module 'zod'",
    ):
        assert with_errors.found(pasted) == [], pasted


REAL_OUTPUT = Path(__file__).parents[3] / "fixtures/tool_output"
REAL_FAILURES = [
    "cargo-build",
    "cargo-test",
    "git-merge-conflict",
    "git-pathspec",
    "git-push-rejected",
    "go-build",
    "go-panic",
    "go-test",
    "npm-eresolve",
    "npm-jest",
    "npm-missing-script",
    "npm-start",
    "pytest-failures",
    "pytest-import",
    "python-traceback",
    "tsc-pretty",
    "vitest",
]


def elsewhere(output):
    """The output as the same fault would give it in another checkout, after some edits."""
    output = re.sub(r"(?<=[:(,])\d+(?=[:,)\s])|(?<=line )\d+", lambda number: str(int(number[0]) + 137), output)
    output = re.sub(r"\d+\.\d+s|\d+ ?ms", "7.77s", output)
    return output.replace("/home/", "/mnt/ci/runner-9/").replace("src/", "packages/web/src/")


def test_real_output_pasted_whole_finds_its_own_occurrence(machine):
    outputs = {name: (REAL_OUTPUT / f"{name}.txt").read_text("utf-8") for name in REAL_FAILURES}
    for name, output in outputs.items():
        failing(machine, output, name)
    machine.run("sync")
    first_hits = {name: machine.found(elsewhere(output))[:1] for name, output in outputs.items()}
    assert first_hits == {name: [name] for name in outputs}
