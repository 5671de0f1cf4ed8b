"""Brings the cache in line with a brain's files: after a rebuild, a crash, or a sync from another machine.

Every file is reconciled the same way: merge the versions in the brain, in its safety copy and from elsewhere, remove
what was forgotten, and write the result wherever it differs.
"""

import os
import zlib
from collections.abc import Callable, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from app.core.errors import Problem
from app.core.i18n import _
from app.core.records import (
    LABEL_FILE,
    PACK_FILE,
    PIN_FILE,
    RAW_FILE,
    TOMBSTONE_FILE,
    Label,
    Pack,
    Pin,
    RawArchive,
    Tombstone,
)
from app.core.store.brain import SET_ASIDE, untrusted_problem
from app.core.store.brain_files import decode, encode
from app.core.store.merging import merge_archives, merge_packs, merge_pins, merge_tree_files, wording
from app.core.store.pending import BrainsNotWritten
from app.core.store.sessions.labels import index_label, redacted
from app.core.store.sessions.titles import set_title_and_tags
from app.core.store.survey import ForgottenElsewhere, survey
from app.core.store.tombstones import PIN_KEY_PREFIX, Forgotten
from app.core.store.transaction import Transaction, call_keys, message_keys
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.versioned import NewerFormat, Versioned

T = TypeVar("T", bound=Versioned)

# After this many files of a brain have failed, the others are not tried.
MAX_FILES_LEFT_OUT = 20


class FilesLeftOut(Exception):
    """Some files of a brain could not be reconciled. What was done for the others can be committed."""

    def __init__(self, first_error: OSError) -> None:
        super().__init__()
        self.first_error = first_error


class _FileVersions(Struct):
    """The content of one file in each place. It is None where the file is missing or was found to be damaged."""

    name: str
    # In the brain's folder.
    own: bytes | None
    # In its safety copy. Without a safety copy, this is the same as `own`.
    copy: bytes | None
    # From elsewhere, such as a backup or the folder that the brain has moved from.
    incoming: bytes | None

    def distinct(self) -> list[bytes]:
        """The different contents, the brain's own first."""
        present = [data for data in (self.own, self.copy, self.incoming) if data is not None]
        return list(dict.fromkeys(present))

    def discard(self, data: bytes) -> None:
        """Treat the file as missing wherever it has this content."""
        if self.own == data:
            self.own = None
        if self.copy == data:
            self.copy = None
        if self.incoming == data:
            self.incoming = None


class Reconciler:
    """Reconciles the files of one workspace's brain, one at a time."""

    def __init__(self, transaction: Transaction, workspace: Workspace, kept_out: Forgotten | None = None) -> None:
        """`kept_out` is what a version from elsewhere must not bring. By default, that is all that was forgotten."""
        self._kept_out = kept_out
        self._transaction = transaction
        self._catalog = transaction.catalog
        self._workspace = workspace
        self._brain = transaction.brain(workspace)
        # Whether a new tombstone has arrived that erases text.
        self.met_tombstone = False

    def settle(self, name: str, incoming: bytes | None = None) -> bool:
        """Reconcile one file, with any `incoming` version from elsewhere. Returns False if it had to be left alone."""
        if name.endswith(files.TEMPORARY_SUFFIX):
            # No other process on this machine is writing, so a killed one must have left this file.
            for place in self._brain.places:
                place.remove(name)
            return True
        self._transaction.flush(self._workspace, name)
        own = self._brain.folder.read(name)
        copy = self._brain.copy.read(name) if self._brain.copy else own
        if own is not None and self._brain.is_untrusted(name):
            self._skip(name, untrusted_problem(self._brain.own.path))
            return False
        if own and own == copy and not incoming and self._is_indexed(name, own):
            self._mark_indexed(name, own)
            return True
        try:
            self._reconcile(_FileVersions(name, own, copy, incoming))
        except NewerFormat:
            self._skip(name, Problem(self._path(name), str(NewerFormat(name))))
            return False
        return True

    def _reconcile(self, file: _FileVersions) -> None:
        if PACK_FILE.fullmatch(file.name):
            self._reconcile_pack(file)
        elif PIN_FILE.fullmatch(file.name):
            self._reconcile_pin(file)
        elif LABEL_FILE.fullmatch(file.name):
            self._reconcile_label(file)
        elif RAW_FILE.fullmatch(file.name):
            self._reconcile_raw_archive(file)
        elif TOMBSTONE_FILE.fullmatch(file.name):
            self._reconcile_tombstone(file)
        elif file.name.startswith("tree/"):
            self._store_bytes(file, merge_tree_files(file.name, file.distinct()) if file.distinct() else None)
        elif file.own is None:
            self._catalog.files.remove(self._workspace.id, file.name)
        else:
            self._skip(file.name)  # This program did not write it. It may be a sync tool's conflict copy.

    def _reconcile_pack(self, file: _FileVersions) -> None:
        versions = self._decode(file, Pack)
        remaining = self._remaining(file, versions, Forgotten.pack)
        remaining = [pack for pack in remaining if file.name.endswith(f"/{pack.id}.json.zst")]
        pack = merge_packs(remaining) if remaining else None
        self._reread_log_if_shrunk(file.name, pack)
        if pack:
            pack = self._resolve_overlap(pack)
        if pack and pack.calls:
            pack = self._without_calls_held_elsewhere(pack)
        if pack and pack != versions[file.distinct()[0]]:
            set_title_and_tags(pack)
        self._store_record(file, pack, versions)
        if not pack:
            return
        self._transaction.index_pack(self._workspace, pack, file.name)
        self._reread_log_if_redaction_is_old(file.name, pack.session_id)

    def _reread_log_if_redaction_is_old(self, name: str, session: str) -> None:
        """If a file should be redacted anew, have its session's log read again, which has the unredacted text."""
        if self._catalog.old_redactions.state(self._workspace.id, name):
            self._catalog.logs.reread_session(session)

    def _reread_log_if_shrunk(self, name: str, pack: Pack | None) -> None:
        """If a pack has lost messages since it was indexed, have its session's log read again."""
        for item in self._catalog.items.in_file(self._workspace.id, name):
            if not pack or len(pack.messages) < item.messages:
                self._catalog.messages.remove_pack(item.number)
                self._catalog.logs.reread_session(item.session)

    def _resolve_overlap(self, pack: Pack) -> Pack | None:
        """Keep each message that two packs share in the later one only. Returns what remains of `pack`.

        Packs overlap when two machines, or a backup, have divided one session differently.
        """
        message_ids = message_keys(self._workspace, pack)
        holders = self._catalog.messages.packs_holding(list(message_ids))
        for other in self._catalog.items.numbered(set(holders.values())).values():
            if other.id == pack.id:
                continue
            shared_ids = {message_ids[key] for key, number in holders.items() if number == other.number}
            other_is_later = (other.start, other.id) > (pack.start, pack.id)
            if not other_is_later:
                self._remove_messages(other.file, shared_ids)
            elif remaining := _without_messages(pack, shared_ids):
                pack = remaining
            else:
                return None
        return pack

    def _without_calls_held_elsewhere(self, pack: Pack) -> Pack:
        """Leave out the model calls that another pack has too, so that each counts once.

        Every machine must choose alike, so the later pack keeps them, as it keeps shared messages.
        """
        call_ids = call_keys(self._workspace, pack)
        holders = self._catalog.messages.packs_holding(list(call_ids))
        for other in self._catalog.items.numbered(set(holders.values())).values():
            other_pack = self._transaction.load_pack(self._workspace, other.file) if other.id != pack.id else None
            if not other_pack:
                continue
            shared_ids = set(call_ids.values()).intersection(call.id for call in other_pack.calls)
            if (other.start, other.id) > (pack.start, pack.id):
                pack = _without_calls(pack, shared_ids)
            elif shared_ids:
                self._transaction.save_pack(self._workspace, _without_calls(other_pack, shared_ids), other.file)
        return pack

    def _remove_messages(self, name: str, message_ids: set[str]) -> None:
        """Remove messages from a stored pack, and delete the pack if it has no others."""
        pack = self._transaction.load_pack(self._workspace, name)
        if not pack:
            return
        if remaining := _without_messages(pack, message_ids):
            self._transaction.save_pack(self._workspace, remaining, name)
        else:
            self._transaction.remove(self._workspace, name)

    def _reconcile_pin(self, file: _FileVersions) -> None:
        versions = self._decode(file, Pin)
        remaining = [pin for pin in self._remaining(file, versions, Forgotten.pin) if pin.file == file.name]
        pin = merge_pins(remaining) if remaining else None
        self._store_record(file, pin, versions)
        if pin:
            self._transaction.index_pin(self._workspace, pin)

    def _reconcile_label(self, file: _FileVersions) -> None:
        versions = self._decode(file, Label)
        remaining = [label for label in self._remaining(file, versions, Forgotten.label) if label.file == file.name]
        # Versions differ only if two machines made an edit in the same millisecond. Both then choose the same one.
        label = max(map(redacted, remaining), key=lambda version: (version.title, version.starred), default=None)
        self._store_record(file, label, versions)
        if label:
            index_label(self._transaction, self._workspace, label)

    def _reconcile_raw_archive(self, file: _FileVersions) -> None:
        versions = self._decode(file, RawArchive)
        remaining = self._remaining(file, versions, Forgotten.raw)
        archive = merge_archives(remaining) if remaining else None
        self._store_record(file, archive, versions)
        if archive:
            self._transaction.index_redaction(self._workspace, archive, file.name)
            self._reread_log_if_redaction_is_old(file.name, archive.session_id)

    def _reconcile_tombstone(self, file: _FileVersions) -> None:
        versions = self._decode(file, Tombstone)
        tombstone = next(iter(versions.values()), None)
        is_new = self._catalog.files.checksum(self._workspace.id, file.name) is None
        self._store_record(file, tombstone, versions)
        if tombstone and is_new:
            self._apply_tombstone(file.name, tombstone)

    def _apply_tombstone(self, name: str, tombstone: Tombstone) -> None:
        self._transaction.add_tombstone(self._workspace, name, tombstone)
        if not tombstone.unpin:
            self.met_tombstone = True
            return
        for key in tombstone.ids:
            pin_file = f"pins/{key.removeprefix(PIN_KEY_PREFIX)}.json"
            if PIN_FILE.fullmatch(pin_file):
                self._transaction.remove(self._workspace, pin_file)

    def _remaining(
        self, file: _FileVersions, versions: dict[bytes, T], erase: Callable[[Forgotten, T], T | None]
    ) -> list[T]:
        """What the brain's tombstones leave of each version. An incoming version also loses what is `kept_out`."""
        remaining = []
        for data, version in versions.items():
            record = erase(self._transaction.forgotten(self._workspace), version)
            if record and data not in (file.own, file.copy):
                kept_out = self._transaction.forgotten_anywhere if self._kept_out is None else self._kept_out
                record = erase(kept_out, record)
            if record:
                remaining.append(record)
        return remaining

    def _decode(self, file: _FileVersions, kind: type[T]) -> dict[bytes, T]:
        """The record in each readable version of the file. Damaged versions are discarded from `file`."""
        own = file.own
        own_damage = ""
        records = {}
        for data in file.distinct():
            try:
                records[data] = decode(file.name, data, kind)
            except ValueError as error:
                file.discard(data)
                if data == own:
                    own_damage = str(error)
        if own is not None and own_damage:
            self._set_aside(file.name, own, own_damage, has_replacement=bool(records))
        return records

    def _set_aside(self, name: str, data: bytes, cause: str, has_replacement: bool) -> None:
        """Keep the content of a damaged file and report it. Without a replacement, the logs are read again."""
        base_name = name.rpartition("/")[2]
        aside = f"{SET_ASIDE}/{base_name}"
        self._brain.folder.write(aside, data)
        reason = _("It was damaged ({cause}), and is set aside as {aside}.").format(cause=cause, aside=aside)
        outcome = _("The safety copy took its place.") if has_replacement else _("Any log that remains is read again.")
        remedy = _("`memory-calendar doctor --fix` checks the rest and clears this notice.")
        problem = Problem(self._path(name), f"{reason} {outcome}", remedy)
        self._catalog.problems.put(self._workspace.id, problem, lasting=True)
        if not has_replacement:
            self._catalog.logs.reread_brain(self._workspace.id)

    def _store_record(self, file: _FileVersions, record: T | None, versions: dict[bytes, T]) -> None:
        """Make `record` the file's content, or delete the file for None. An unchanged record keeps its exact bytes."""
        if record is None:
            self._store_bytes(file, None)
        elif record == versions[file.distinct()[0]]:
            self._store_bytes(file, file.distinct()[0])
        elif self._can_stay_as_it_is(file, record, versions):
            self._store_bytes(file, file.own)
            # It only lacks the ids of its tombstones. It gets them once it is decided where the brain stays.
            self._skip(file.name)
        else:
            self._store_bytes(file, encode(file.name, record))

    def _can_stay_as_it_is(self, file: _FileVersions, record: T, versions: dict[bytes, T]) -> bool:
        """Whether to leave the file unwritten: its text would not change, and `may_renew_files` is false."""
        if self._workspace.may_renew_files or file.own is None or len(versions) > 1:
            return False
        return wording(record) == wording(versions[file.own])

    def _store_bytes(self, file: _FileVersions, data: bytes | None) -> None:
        """Write `data` wherever the file differs from it, or delete the file for None."""
        if data is None:
            self._transaction.remove(self._workspace, file.name)
        elif file.own != data:
            self._transaction.write(self._workspace, file.name, data)
        else:
            # The brain's own file is not rewritten, because another machine may be the one that writes it.
            if self._brain.copy and file.copy != data:
                self._brain.copy.write(file.name, data)
            self._mark_indexed(file.name, data)

    def _is_indexed(self, name: str, data: bytes) -> bool:
        return self._catalog.files.checksum(self._workspace.id, name) == zlib.crc32(data)

    def _mark_indexed(self, name: str, data: bytes) -> None:
        self._catalog.files.put(self._workspace.id, name, self._stamp(name), zlib.crc32(data))

    def _skip(self, name: str, problem: Problem | None = None) -> None:
        """List a file as seen but not read, so that it is left alone until it changes."""
        self._catalog.files.put(self._workspace.id, name, self._stamp(name))
        if problem:
            self._catalog.problems.put(self._workspace.id, problem)

    def _path(self, name: str) -> str:
        return str(self._brain.folder.path / name)

    def _stamp(self, name: str) -> str:
        try:
            return files.stamp_of(os.stat(self._path(name)))
        except FileNotFoundError:
            return ""


def take_in(transaction: Transaction, workspace: Workspace, thorough: bool) -> Iterator[None]:
    """Reconcile every file that differs from the catalog. Yields after each file other than a tombstone.

    A file that cannot be read does not keep the others from being searched: `FilesLeftOut` is raised at the end.
    """
    catalog = transaction.catalog
    differences = survey(catalog, workspace, transaction.brain(workspace), thorough)
    tombstone_names = [name for name in differences.names if name.startswith("tombstones/")]
    other_names = differences.names[len(tombstone_names) :]
    reconciler = Reconciler(transaction, workspace)
    for name in tombstone_names:
        reconciler.settle(name)
    if reconciler.met_tombstone and (catalog.items.has_any(workspace.id) or catalog.labels.of_brain(workspace.id)):
        # Something was forgotten on another machine. Deleted passages stay in the index's files, so it must be rebuilt.
        raise ForgottenElsewhere
    errors: list[OSError] = []
    for name in other_names:
        try:
            reconciler.settle(name)
        except OSError as error:
            if isinstance(error, BrainsNotWritten) or not transaction.brain(workspace).is_source_of(error):
                raise
            errors.append(error)
            if len(errors) == MAX_FILES_LEFT_OUT:
                break
        yield
    transaction.vectors.remove_unlisted(workspace.ids, ["pack", "pin"])
    if not workspace.tree:  # Otherwise the notes come back later, from their own files.
        transaction.vectors.remove_unlisted(workspace.ids, ["note"])
    if errors:
        raise FilesLeftOut(errors[0])
    catalog.files.put_folder_stamps(workspace.id, differences.folder_stamps)
    transaction.finish_forgetting(workspace)


def _without_messages(pack: Pack, message_ids: set[str]) -> Pack | None:
    messages = [message for message in pack.messages if message.id not in message_ids]
    return replace(pack, messages=messages) if messages else None


def _without_calls(pack: Pack, call_ids: set[str]) -> Pack:
    return replace(pack, calls=[call for call in pack.calls if call.id not in call_ids])
