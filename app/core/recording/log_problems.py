"""Describes to the user what went wrong in reading a log."""

from app.core.errors import Problem, UserError, describe
from app.core.hosts.base import ReaderFailure, UnreadableLog
from app.core.i18n import _, ngettext

# A problem describes this many bad records, and only counts the others.
MAX_LISTED_FAULTS = 3


def unreadable_log_problem(path: str, error: UnreadableLog | OSError) -> Problem:
    """Return the problem of a log that cannot be read at all."""
    if isinstance(error, OSError):
        return Problem(path, os_error_reason(error), _("Make the file readable, then sync again."))
    return Problem(path, str(error), _("Every other log is still stored."))


def damaged_log_problem(path: str, faults: list[str], *, fault_count: int, is_torn: bool) -> Problem | None:
    """Return the problem of a log that has bad records or ends in the middle of one, or None for a sound log."""
    reasons = []
    if fault_count:
        template = ngettext(
            "Skipped {count} bad record: {faults}.", "Skipped {count} bad records: {faults}.", fault_count
        )
        listed_faults = "; ".join(faults[:MAX_LISTED_FAULTS])
        reasons.append(template.format(count=fault_count, faults=listed_faults))
    if is_torn:
        reasons.append(_("Its last record is incomplete, and waits for the host to finish it."))
    if not reasons:
        return None
    return Problem(path, " ".join(reasons), _("The rest is stored."))


def failure_reason(error: Exception) -> str:
    """Describe an error that stopped storing.

    An unexpected error is named only by its type, because its message may quote a conversation.
    """
    if isinstance(error, UnreadableLog):
        return str(error)
    if isinstance(error, OSError | UserError):
        return describe(error)
    return str(ReaderFailure(error))


def os_error_reason(error: OSError) -> str:
    """Return the system's description of the error as a sentence."""
    return f"{error.strerror or describe(error)}."
