"""Before recording starts: what is in the logs, what would be stored, and the person's yes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from app.core.errors import Problem
from app.core.hosts import id_scope
from app.core.hosts.base import LogHeader, UnreadableLog
from app.core.hosts.reader import LogReader
from app.core.i18n import _
from app.core.recording.log_import import fault_reason
from app.core.recording.routing import Router, log_problem, read_header
from app.core.recording.scanner import LogFile, LogScanner, host_roots
from app.core.records import PACK_FILE, Pack
from app.core.results import FoundWorkspace, SyncReport
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace


def found_workspaces(store: Store) -> list[FoundWorkspace]:
    """The workspaces in the logs, busiest first. Writes nothing."""
    router = Router(store)
    exclusions = store.exclusions()
    sessions = Counter[str]()
    hosts = defaultdict(set)
    found = {}
    for log, header in _sessions(store, []):
        workspace = router.workspace(log.source, header)
        if not exclusions.excludes(workspace.path):
            found[workspace.path] = workspace
            sessions[workspace.path] += 1
            hosts[workspace.path].add(log.source.host)
    names = router.host_names()
    return [
        FoundWorkspace(
            path,
            found[path].title or names.get(path) or found[path].name,
            str(store.placement.planned_folder(found[path])),
            sorted(hosts[path]),
            count,
            path in store.settings.skipped,
        )
        for path, count in sorted(sessions.items(), key=lambda entry: (-entry[1], entry[0]))
    ]


def dry_run(store: Store) -> SyncReport:
    """What a sync would store. Writes nothing, so it reads the packs and not the cache."""
    report = SyncReport()
    router = Router(store)
    exclusions = store.exclusions()
    sessions = set()
    logs = defaultdict(list)
    for log, header in _sessions(store, report.problems):
        workspace = router.workspace(log.source, header)
        if workspace.records and not exclusions.leaves_out(workspace.path, header.cwd):
            logs[workspace.path].append((log, header))
    for path, own in logs.items():
        workspace = store.registry.at(path)
        known, forgotten = _stored(store, workspace)
        for log, header in sorted(own, key=lambda entry: entry[1].started):
            scope = id_scope(log.source.host, header.session)
            try:
                reader = LogReader(log.source, log.path, header)
                for event in reader.events():
                    if (
                        event.kind in ("user", "assistant")
                        and not event.continues
                        and (key := scope + event.id) not in known
                    ):
                        known.add(key)
                        if not forgotten.covers(key, header.session, event.time) and not workspace.was_silent(
                            event.time
                        ):
                            sessions.add(header.session)
                            report.messages += 1
            except (UnreadableLog, OSError) as error:
                report.problems.append(log_problem(log.path, error))
                continue
            if reason := fault_reason(reader.faults, len(reader.faults), reader.torn):
                report.problems.append(Problem(log.path, reason, _("The rest is stored.")))
    report.sessions = len(sessions)
    return report


def _stored(store: Store, workspace: Workspace) -> tuple[set[str], Forgotten]:
    if not workspace.id and not store.placement.holds_memory(workspace.path):
        return set(), Forgotten()
    brain = store.placement.brain(workspace)
    packs = (brain.load(name, Pack) for name in brain.folder.names() if PACK_FILE.fullmatch(name))
    return {id_scope(p.host, p.session_id) + m.id for p in packs if p for m in p.messages}, Forgotten.of(brain)


def _sessions(store: Store, problems: list[Problem]) -> Iterator[tuple[LogFile, LogHeader]]:
    scanner = LogScanner()
    for log in scanner.scan(host_roots(store.folders, store.settings)):
        header = read_header(log)
        if isinstance(header, Problem):
            problems.append(header)
        elif header and not header.subagent:
            yield log, header
    problems += scanner.problems
