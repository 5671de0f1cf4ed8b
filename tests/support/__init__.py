"""What many tests share: a user's machine in a scratch home folder, its clock, and hosts' logs."""

from tests.support.clocks import DAY, FIXED_CLOCK, now, time_of
from tests.support.files import git, remove_folder, use_home
from tests.support.host_logs import (
    SHARED,
    ClaudeLog,
    append_records,
    compressed,
    frames_of,
    lay_out_sample,
    needs_samples,
)
from tests.support.machine import Machine

__all__ = [
    "DAY",
    "FIXED_CLOCK",
    "SHARED",
    "ClaudeLog",
    "Machine",
    "append_records",
    "compressed",
    "frames_of",
    "git",
    "lay_out_sample",
    "needs_samples",
    "now",
    "remove_folder",
    "time_of",
    "use_home",
]
