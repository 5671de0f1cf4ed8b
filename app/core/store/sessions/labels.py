"""Stores the titles and stars that the person gives sessions. Of two edits, the later one wins."""

from msgspec.structs import replace

from app.core import limits
from app.core.records import REDACTION, Label
from app.core.store.brain_files import encode
from app.core.store.catalog.sessions import SessionKey
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line


def storable_title(title: str) -> str:
    """The title redacted, on one line and of limited length."""
    return one_line(redact(title).strip(), limits.GIVEN_TITLE_CHARS)


def redacted(label: Label) -> Label:
    """The label under the present redaction rules."""
    if label.redaction >= REDACTION:
        return label
    return replace(label, title=storable_title(label.title), redaction=REDACTION)


def edit_label(transaction: Transaction, workspace: Workspace, label: Label) -> None:
    """Store a new edit. It is dated after every earlier one, even if the clock has been set back."""
    current = transaction.catalog.labels.get(_session_key(workspace, label), label.kind)
    earlier_times = [current.time] if current else []
    for forgotten in (transaction.forgotten(workspace), transaction.forgotten_anywhere):
        earlier_times.append(forgotten.labels_until(label.host, label.session_id, label.kind))
    _save(transaction, workspace, replace(label, time=max(label.time, max(earlier_times) + 1)))


def adopt_label(transaction: Transaction, workspace: Workspace, label: Label) -> bool:
    """Store a label from an export, if its session is here and it is neither outdated nor forgotten."""
    key = _session_key(workspace, label)
    current = transaction.catalog.labels.get(key, label.kind)
    if not transaction.catalog.sessions.packs(key) or (current and current.time >= label.time):
        return False
    if not transaction.forgotten(workspace).label(label) or not transaction.forgotten_anywhere.label(label):
        return False
    _save(transaction, workspace, label)
    return True


def index_label(transaction: Transaction, workspace: Workspace, label: Label) -> None:
    """Put a stored label into the cache, unless the session has a later one. The file of the earlier is deleted."""
    key = _session_key(workspace, label)
    other = transaction.catalog.labels.get(key, label.kind)
    if other and other.time > label.time:
        transaction.flush(workspace, other.file)
        # The catalog may still list a file that was deleted or damaged just now.
        if transaction.brain(workspace).sound_bytes(other.file):
            transaction.remove(workspace, label.file)
            return
    transaction.catalog.labels.put(workspace.id, label)
    transaction.note_changed_session(workspace, key)
    if other and other.time < label.time:
        transaction.remove(workspace, other.file)


def _save(transaction: Transaction, workspace: Workspace, label: Label) -> None:
    label = redacted(label)
    transaction.write(workspace, label.file, encode(label.file, label))
    index_label(transaction, workspace, label)


def _session_key(workspace: Workspace, label: Label) -> SessionKey:
    return SessionKey(workspace.id, label.host, label.session_id)
