"""Takes in a brain's files that the cache does not know: after a rebuild, a crash, or a sync from another machine.

Every file is settled the same way: merge what the brain, its safety copy and any newcomer hold, take away what was
forgotten, and write the result wherever it differs.
"""

import os
import zlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from app.core.errors import Problem
from app.core.i18n import _
from app.core.records import PACK_FILE, PIN_FILE, RAW_FILE, TOMBSTONE_FILE, Pack, Pin, RawArchive, Tombstone
from app.core.store.brain import SET_ASIDE, decode, encode, tracked_problem
from app.core.store.survey import ForgottenElsewhere, survey
from app.core.store.tombstones import pin_key
from app.core.store.transaction import Transaction, label, message_keys
from app.core.store.workspaces import Workspace
from app.core.system import files
from app.core.system.json_file import NewerFormat, Versioned

T = TypeVar("T", bound=Versioned)


class Reconciler:
    def __init__(self, transaction: Transaction, workspace: Workspace) -> None:
        self._transaction = transaction
        self._catalog = transaction.catalog
        self._workspace = workspace
        self._brain = transaction.brain(workspace)
        self.met_tombstone = False
        """A new one arrived that erases text."""

    def settle(self, name: str, newcomer: bytes | None = None) -> None:
        """`newcomer` is a version of the file from elsewhere, such as a backup."""
        if name.endswith(files.TEMPORARY_SUFFIX):
            self._remove_leftover(name)
            return
        self._transaction.flush(self._workspace, name)
        own = self._brain.folder.read(name)
        copy = self._brain.copy.read(name) if self._brain.copy else own
        path = str(self._brain.folder.path / name)
        if own is not None and self._brain.is_untrusted(name):
            self._catalog.files.put(self._workspace.id, name, self._stamp(name))
            self._catalog.problems.put(self._workspace.id, tracked_problem(self._brain.own.path))
        elif own and own == copy and not newcomer and self._is_indexed(name, own):
            self._catalog.files.put(self._workspace.id, name, self._stamp(name), zlib.crc32(own))
        else:
            try:
                self._settle(name, [own, copy, newcomer])
            except NewerFormat:
                self._catalog.files.put(self._workspace.id, name, self._stamp(name))
                self._catalog.problems.put(self._workspace.id, Problem(path, str(NewerFormat(name))))

    def _settle(self, name: str, versions: list[bytes | None]) -> None:
        transaction = self._transaction
        workspace = self._workspace
        if PACK_FILE.fullmatch(name):
            self._settle_pack(name, versions)
        elif PIN_FILE.fullmatch(name):
            pins = [pin for pin in self._decoded(name, versions, Pin) if pin.file == name]
            pin = transaction.forgotten(workspace).pin(max(pins, key=lambda p: p.edited)) if pins else None
            self._keep(name, versions, pin, pins)
            if pin:
                transaction.index_pin(workspace, pin)
        elif RAW_FILE.fullmatch(name):
            archives = self._decoded(name, versions, RawArchive)
            longest = max(archives, key=lambda archive: len(archive.events), default=None)
            self._keep(name, versions, longest and transaction.forgotten(workspace).raw(longest), archives)
        elif TOMBSTONE_FILE.fullmatch(name):
            tombstones = self._decoded(name, versions, Tombstone)
            is_new = self._catalog.files.checksum(workspace.id, name) is None
            self._keep(name, versions, tombstones[0] if tombstones else None, tombstones)
            if tombstones and is_new:
                self._apply(tombstones[0])
        elif name.startswith("tree/"):
            # Its logs only grow, so the longest is the latest. Its other files are as the brain has them.
            present = [data for data in versions if data is not None]
            grows = name.endswith(".jsonl")
            self._write(name, versions, (max(present, key=len) if grows else present[0]) if present else None)
        elif versions[0] is None:
            self._catalog.files.remove(workspace.id, name)
        else:  # a sync tool's conflict copy, say
            self._catalog.files.put(workspace.id, name, self._stamp(name))

    def _settle_pack(self, name: str, versions: list[bytes | None]) -> None:
        transaction = self._transaction
        workspace = self._workspace
        packs = [pack for pack in self._decoded(name, versions, Pack) if name.endswith(f"/{pack.id}.json.zst")]
        pack = transaction.forgotten(workspace).pack(merge_packs(packs)) if packs else None
        for item in self._catalog.items.in_file(workspace.id, name):
            if not pack or len(pack.messages) < item.messages:
                self._catalog.messages.remove_pack(item.number)
                self._catalog.logs.reread_session(item.session)
        pack = pack and self._without_overlap(pack)
        if pack and pack != packs[0]:
            label(pack)
        self._keep(name, versions, pack, packs)
        if pack:
            transaction.index_pack(workspace, pack, name)

    def _without_overlap(self, pack: Pack) -> Pack | None:
        """Two machines, or a backup, may have cut one session differently. A message stays in the later pack."""
        keys = message_keys(self._workspace, pack)
        holders = self._catalog.messages.packs_holding(list(keys))
        for other in self._catalog.items.numbered(set(holders.values())).values():
            shared = {keys[key] for key, number in holders.items() if number == other.number}
            if (other.start, other.id) > (pack.start, pack.id) and other.id != pack.id:
                if not (left := _without(pack, shared)):
                    return None
                pack = left
            elif other.id != pack.id and (earlier := self._transaction.load_pack(self._workspace, other.file)):
                if left := _without(earlier, shared):
                    self._transaction.save_pack(self._workspace, left, other.file)
                else:
                    self._transaction.remove(self._workspace, other.file)
        return pack

    def _apply(self, tombstone: Tombstone) -> None:
        self._transaction.forgotten(self._workspace).add(tombstone)
        if tombstone.unpin:
            for key in tombstone.ids:
                if PIN_FILE.fullmatch(name := f"pins/{key.removeprefix(pin_key(''))}.json"):
                    self._transaction.remove(self._workspace, name)
        else:
            self.met_tombstone = True

    def _decoded(self, name: str, versions: list[bytes | None], kind: type[T]) -> list[T]:
        """The different versions that can be read. A damaged one is set aside and removed from `versions`."""
        records: list[T] = []
        cause = ""
        damaged = versions[0]
        for data in dict.fromkeys(versions):
            try:
                if data is not None:
                    records.append(decode(name, data, kind))
            except ValueError as error:
                cause = str(error) if data == damaged else cause
                versions[:] = [None if version == data else version for version in versions]
        if cause and damaged is not None:
            aside = f"{SET_ASIDE}/{name.rpartition('/')[2]}"
            self._brain.folder.write(aside, damaged)
            reason = _("It was damaged ({cause}), and is set aside as {aside}.").format(cause=cause, aside=aside)
            outcome = _("The safety copy took its place.") if records else _("Any log that remains is read again.")
            remedy = _("`memory-calendar doctor --fix` checks the rest and clears this notice.")
            problem = Problem(str(self._brain.folder.path / name), f"{reason} {outcome}", remedy)
            self._catalog.problems.put(self._workspace.id, problem, lasting=True)
            if not records:
                self._catalog.logs.reread_brain(self._workspace.id)
        return records

    def _keep(self, name: str, versions: list[bytes | None], record: T | None, decoded: Sequence[T]) -> None:
        if record is None:
            self._write(name, versions, None)
        else:
            first = next(data for data in versions if data is not None)
            self._write(name, versions, first if record == decoded[0] else encode(name, record))

    def _write(self, name: str, versions: list[bytes | None], data: bytes | None) -> None:
        if data is None:
            self._transaction.remove(self._workspace, name)
        elif versions[0] != data:
            self._transaction.write(self._workspace, name, data)
        else:
            # The brain's own file is left alone: it may be another machine's to write.
            if self._brain.copy and versions[1] != data:
                self._brain.copy.write(name, data)
            self._catalog.files.put(self._workspace.id, name, self._stamp(name), zlib.crc32(data))

    def _is_indexed(self, name: str, data: bytes) -> bool:
        return self._catalog.files.checksum(self._workspace.id, name) == zlib.crc32(data)

    def _remove_leftover(self, name: str) -> None:
        """Nobody else on this machine is writing, so a temporary file is what a killed process left."""
        for place in self._brain.places:
            place.remove(name)

    def _stamp(self, name: str) -> str:
        try:
            return files.stamp_of(os.stat(self._brain.folder.path / name))
        except FileNotFoundError:
            return ""


def take_in(transaction: Transaction, workspace: Workspace, thorough: bool) -> Iterator[None]:
    """Settle all that differs, yielding after each file."""
    catalog = transaction.catalog
    brain = transaction.brain(workspace)
    found = survey(catalog, workspace, brain, thorough)
    settler = Reconciler(transaction, workspace)
    tombstones = [name for name in found.names if name.startswith("tombstones/")]
    for name in tombstones:
        settler.settle(name)
    names = found.names[len(tombstones) :]
    if settler.met_tombstone and catalog.items.has_any(workspace.id):
        # Forgotten on another machine. Deleted passages linger in the index, so it must be made anew.
        raise ForgottenElsewhere
    for name in names:
        settler.settle(name)
        yield
    catalog.files.put_folder_stamps(workspace.id, found.folder_stamps)


def _without(pack: Pack, ids: set[str]) -> Pack | None:
    messages = [message for message in pack.messages if message.id not in ids]
    return msgspec.structs.replace(pack, messages=messages) if messages else None


def merge_packs(packs: Sequence[Pack]) -> Pack:
    """Everything that any version of a pack holds."""
    fullest = max(packs, key=lambda pack: (len(pack.messages), sum(len(m.text) for m in pack.messages)))
    if len(packs) == 1:
        return fullest
    messages = {m.id: m for m in fullest.messages}
    actions = {a.id: a for a in fullest.actions}
    others = {m.id: m for pack in packs for m in pack.messages if m.id not in messages}
    actions |= {a.id: a for pack in packs for a in pack.actions if a.id not in actions}
    return msgspec.structs.replace(
        fullest,
        messages=sorted([*fullest.messages, *others.values()], key=lambda m: m.time) if others else fullest.messages,
        actions=list(actions.values()),
        checkpoints=sorted({checkpoint for pack in packs for checkpoint in pack.checkpoints}),
    )
