"""Lists and removes stored secrets that older redaction rules missed.

These are in packs that could not be redacted again from their logs. The person confirms before they are removed.
A mark is the placeholder that redaction puts in place of a secret.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.recording.packing.session_packs import SessionPacks
from app.core.recording.packing.titles import safe_title
from app.core.records import PACK_FILE, REDACTION, Entry, Pack, RawArchive
from app.core.results import OldSecret, OldSecrets
from app.core.store.redaction import old_texts, redacted_further, renewed
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.text.hidden import MARK_START
from app.core.text.secrets.redact import redact

# How much of a line with a secret is shown, and how much of that may come before the first change.
SHOWN_CHARS = 120
SHOWN_CHARS_BEFORE = 50


def list_old_secrets(memory: Memory) -> OldSecrets:
    """Each line that `settle_old_secrets` would change, as it would be afterwards."""

    def read() -> OldSecrets:
        # A pack and its raw archive hold the same lines, which are listed once.
        secrets = {}
        for workspace, name, record in _records_with_secrets(memory.store):
            pack_id = name.rpartition("/")[2].partition(".")[0]
            for text in old_texts(record):
                for line in _changed_lines(text):
                    secrets[workspace.id, pack_id, line] = OldSecret(workspace.path, pack_id, line)
        return OldSecrets(list(secrets.values()))

    return memory.maintain(read)


def describe(found: OldSecrets, *, keep: bool) -> str:
    """What `settle_old_secrets` will do, for the person to confirm."""
    if keep:
        heading = _("The marked parts of these lines will stay as they are stored:")
    else:
        heading = _("These lines will read as shown, for good. `memory-calendar read ID` shows how they read now:")
    return "\n".join([heading, *(f"  {secret.package_id}  {secret.text}" for secret in found.secrets)])


def settle_old_secrets(memory: Memory, *, keep: bool) -> None:
    """Take the newly recognised secrets out for good or, with `keep`, leave them and stop asking."""
    store = memory.store

    def settle() -> None:
        with store.writing() as transaction:
            for workspace, name, record in _records_with_secrets(store):
                if isinstance(record, Pack):
                    _settle_pack(transaction, workspace, name, keep=keep)
                elif archive := transaction.forgotten(workspace).raw(record):  # This adds its tombstones' ids.
                    events = _settled(archive.events, keep)
                    transaction.save_raw_archive(workspace, replace(archive, events=events), name)

    memory.maintain(settle)
    memory.catch_up()  # This empties the cache, whose files still hold the secrets.


def _settle_pack(transaction: Transaction, workspace: Workspace, name: str, *, keep: bool) -> None:
    pack = transaction.load_pack(workspace, name)
    if not pack:
        return
    pack = replace(pack, messages=_settled(pack.messages, keep), actions=_settled(pack.actions, keep))
    transaction.save_pack(workspace, pack, name)
    if pack.titled_by_host and not keep:
        # The title may have been cut inside a secret of the first prompt, and all of the session's packs have it.
        packs = SessionPacks(transaction, workspace, pack.host, pack.session_id)
        packs.save(host_title=safe_title(pack.title, packs.first_prompt()))


def _settled(entries: Sequence[Entry], keep: bool) -> list[Entry]:
    """The entries with their secrets redacted or, with `keep`, unchanged but labelled with the current rules' version.

    Without `keep`, an entry with no secret keeps its old version, so that it is redacted again if its log comes back.
    """
    if keep:
        return [renewed(entry, entry.text) if entry.redaction < REDACTION else entry for entry in entries]
    return [redacted_further(entry) for entry in entries]


def _records_with_secrets(store: Store) -> Iterator[tuple[Workspace, str, Pack | RawArchive]]:
    for brain_id, name in store.catalog.old_redactions.with_secrets():
        workspace = store.registry.owner(brain_id)
        brain = store.placement.brain(workspace)
        record = brain.load(name, Pack) if PACK_FILE.fullmatch(name) else brain.load(name, RawArchive)
        if record:
            yield workspace, name, record


def _changed_lines(text: str) -> Iterator[str]:
    """The lines of the redacted text that the text lacks, each shortened to the part around its mark."""
    old_lines = set(text.splitlines())
    for line in redact(text).splitlines():
        if line not in old_lines:
            start = max(line.find(MARK_START) - SHOWN_CHARS_BEFORE, 0)
            yield line[start : start + SHOWN_CHARS].strip()
