"""The lines that are kept of a failure."""

import time

import pytest

from app.core.hosts.base import tool_result
from app.core.recording.work.error_lines import telling_lines
from app.core.recording.work.output import plain_output, shows_failure
from tests.core.recording.work.work_logs import SECRET, tool_output


def lines_of(output):
    return telling_lines(plain_output(tool_result("c1", 0, output)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pytest-failures", ["KeyError: 'quantity'", "test_total_counts_quantity", "test_discount_is_applied"]),
        ("pytest-import", ["ModuleNotFoundError: No module named 'pay.refunds'", "tests/test_refunds.py"]),
        ("pytest-tail", ["KeyError: 'quantity'", "test_total_counts_quantity"]),
        ("python-traceback", ["SoldOut: no stock of tea in warehouse 7", "line 13, in reserve"]),
        ("tsc", ["error TS2322", "error TS2339: Property 'qty' does not exist"]),
        ("tsc-pretty", ["src/cart.ts:3:3 - error TS2322"]),
        ("npm-jest", ["adds the shipping fee", "Expected: 15", "Received: 14"]),
        ("vitest", ["rounds to cents", "AssertionError: expected 0.30000000000000004 to be 0.3"]),
        ("npm-missing-script", ['Missing script: "biuld"']),
        ("npm-start", ["Cannot find module './config/prices'"]),
        ("npm-eresolve", ["ERESOLVE unable to resolve dependency tree"]),
        ("cargo-build", ["error[E0382]: borrow of moved value: `items`", "src/lib.rs:4:5"]),
        ("cargo-test", ["fee_is_capped", "the fee is over the cap", "left: 80"]),
        ("go-build", ['"os" imported and not used', "undefined: reserved"]),
        ("go-test", ["TestLeft", "Left(5) = 4, want 3"]),
        ("go-panic", ["TestHold", "panic: assignment to entry in nil map"]),
        ("git-push-rejected", ["non-fast-forward", "failed to push some refs"]),
        ("git-merge-conflict", ["Merge conflict in prices.txt"]),
        ("git-pathspec", ["pathspec 'relase' did not match"]),
    ],
)
def test_real_output_gives_its_error_and_its_test(name, expected):
    output = tool_output(name)
    lines = lines_of(f"Exit code 1\n{output}")

    assert [part for part in expected if part not in lines] == []
    assert len(lines) <= 500
    assert "\x1b" not in lines
    assert "Exit code" not in lines
    assert shows_failure(plain_output(tool_result("c1", 0, output)))


def test_the_error_is_found_among_much_else():
    logged = "".join(f"ERROR: attempt {number} was not answered\n" for number in range(5000))
    assert "SoldOut: no stock" in lines_of(logged + tool_output("python-traceback"))


def test_a_long_message_leaves_room_for_the_test():
    lines = lines_of("E   ValueError: " + "tea, " * 900 + "\nFAILED tests/test_menu.py::test_lists_drinks")
    assert lines.startswith("E ValueError: tea, ")
    assert lines.endswith("…\nFAILED tests/test_menu.py::test_lists_drinks")


def test_progress_is_left_out():
    output = "Fetching  10%\rFetching  80%\r\x1b[2KThe mirror went away\r\n━━━━━━━━╸ 3.1/9.0 MB\n 40%|████  | 4/10\n"
    assert lines_of(output) == "The mirror went away"


@pytest.mark.parametrize("output", ["Exit code 1", "(no output)\n[exit code: 2]", ""])
def test_an_exit_code_alone_tells_nothing(output):
    assert lines_of(output) == ""


@pytest.mark.parametrize("length", range(260, 310, 7))
def test_a_secret_is_redacted_before_it_is_cut(length):
    assert SECRET[:6] not in lines_of(f"Error: {'x' * length} API_KEY={SECRET}")


def test_a_secret_is_told_by_lines_that_are_not_kept():
    body = "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"] * 9)
    assert "MIIE" not in lines_of(f"-----BEGIN PRIVATE KEY-----\n{body}\n")


@pytest.mark.parametrize("piece", ["a", "a.", "a: ", "_", "[", "= ", "\n", "\n ", "1 a, ", "\x1b]", "E x:\n", "A"])
def test_odd_output_takes_little_time(piece):
    start = time.process_time()
    plain = plain_output(tool_result("c1", 0, piece * 200_000))
    shows_failure(plain)
    telling_lines(plain)
    assert time.process_time() - start < 3


def test_an_exception_of_any_name_is_found_after_a_long_statement():
    traceback = 'Traceback (most recent call last):\n  File "a.py", line 1\n    f(a,\n      b)\nSoldOut: 没有库存\n'
    assert lines_of(traceback + "Closing\nthe\nshop\nnow\n") == 'File "a.py", line 1\nSoldOut: 没有库存'
