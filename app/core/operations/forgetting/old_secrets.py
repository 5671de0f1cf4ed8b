"""Secrets that older redaction rules missed, in packs whose logs are gone. Taking them out is for good, so it asks."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.i18n import _
from app.core.operations.memory import Memory
from app.core.records import PACK_FILE, REDACTION, Entry, Pack, RawArchive
from app.core.results import OldSecret, OldSecrets
from app.core.store.redaction import old_texts, renewed
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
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
                renewal = _Renewal(transaction.forgotten_anywhere, id_scope(record.host, record.session_id), keep)
                if isinstance(record, Pack):
                    transaction.save_pack(workspace, renewal.pack(record), name)
                else:
                    transaction.save_raw_archive(
                        workspace, replace(record, events=renewal.entries(record.events)), name
                    )

    memory.maintain(settle)
    memory.catch_up()  # This empties the cache, whose files still hold the secrets.


class _Renewal:
    """Brings the old entries of one session's records under the present rules."""

    def __init__(self, forgotten: Forgotten, scope: str, keep: bool) -> None:
        self._forgotten = forgotten
        self._scope = scope
        self._keep = keep

    def pack(self, pack: Pack) -> Pack:
        messages = self.entries(pack.messages)
        return replace(pack, title=self._text(pack.title), messages=messages, actions=self.entries(pack.actions))

    def entries(self, entries: Sequence[Entry]) -> list[Entry]:
        result = []
        for entry in entries:
            if entry.redaction < REDACTION:
                entry = renewed(entry, self._text(entry.text), self._forgotten.masking_ids(self._scope + entry.id))
            result.append(entry)
        return result

    def _text(self, text: str) -> str:
        return text if self._keep else redact(text)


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
            start = max(line.find("[REDACTED:") - SHOWN_CHARS_BEFORE, 0)
            yield line[start : start + SHOWN_CHARS].strip()
