"""The work that is kept from the logs that the real hosts wrote."""

import pytest

from tests.support import SHARED, lay_out_sample, needs_samples

pytestmark = needs_samples

# Each request in the samples, a subagent's too, has this many tokens of output.
OUTPUT_TOKENS = 20


@pytest.mark.parametrize(
    ("host", "request_count"),
    [
        ("opencode", 12),
        ("gemini", 11),
        ("qwen", 12),
        ("kimi", 12),
        ("pi", 11),
        ("openclaw", 10),
        ("copilot", 12),
        ("codebuddy", 11),
        ("cline", 11),
    ],
)
def test_a_report_has_the_edited_file_and_each_request_once(machine, host, request_count):
    lay_out_sample(SHARED / "samples/more-hosts" / host / "home", machine.home, {})
    for _reading in range(2):
        assert machine.ask("sync")["problems"] == []
        workspaces = machine.ask("report", "--all", "--from", "2027-01-01", "--to", "2027-01-04")["workspaces"]
        files = [file for workspace in workspaces for session in workspace["sessions"] for file in session["files"]]
        tokens = [row for workspace in workspaces for row in workspace["tokens"]]
        assert files == ["config.ini"]
        assert sum(row["output"] for row in tokens) == request_count * OUTPUT_TOKENS
        assert {row["model"] for row in tokens} == {"gemini-2.5-pro" if host == "gemini" else "scripted-1"}
        machine.remove_cache()
