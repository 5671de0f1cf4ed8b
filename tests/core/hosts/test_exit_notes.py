"""What hosts add to a failed command's output is not kept as its error."""

import pytest

from app.core.recording.work.error_lines import telling_lines


@pytest.mark.parametrize(
    "output",
    [
        "(empty)\nExit Code: 1",
        "\n<shellId: 3 completed with exit code 1>",
        "<exited with exit code 1>",
        "(no output)\n\n(Command exited with code 1)",
        "[Command exited with code 1]\nCommand exited with code 1",
        "Process exited with code 1\nCommand failed with exit code: 1.",
    ],
)
def test_a_command_that_fails_in_silence_has_no_error(output):
    assert not telling_lines(output)
