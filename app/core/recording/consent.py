"""What a user sees before agreeing to recording: the workspaces in the logs, and what would be stored.

Nothing in this module writes a file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from app.core.errors import Problem, describe
from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent, UnreadableLog, reading_host_file
from app.core.hosts.reading.reader import LogReader
from app.core.recording.log_places import log_places
from app.core.recording.log_problems import damaged_log_problem, unreadable_log_problem
from app.core.recording.packing.event_filter import MESSAGE_KINDS, EventFilter, is_rest_of_silent_turn
from app.core.recording.routing import Destination, SessionStart, find_destinations, names_in_hosts, read_sessions
from app.core.recording.scanner import LogScanner
from app.core.recording.silences.new_sessions import silences_before
from app.core.records import PACK_FILE, Pack
from app.core.results import FoundWorkspace, SyncReport
from app.core.store.access import drop_future_silences
from app.core.store.brain import Brain
from app.core.store.store import Store
from app.core.store.workspaces import Silence, Workspace
from app.core.system.versioned import NewerFormat


class SessionLog(NamedTuple):
    """The log of a session that is not a subagent's."""

    session: SessionStart
    destination: Destination


def found_workspaces(store: Store) -> list[FoundWorkspace]:
    """Return the workspaces that the logs name, those with the most sessions first."""
    with store.pretending():
        return _found_workspaces(store)


def _found_workspaces(store: Store) -> list[FoundWorkspace]:
    workspaces: dict[str, Workspace] = {}
    session_counts = Counter[str]()
    hosts: dict[str, set[str]] = defaultdict(set)
    for session, destination in all_session_logs(store, problems=[]):
        workspace = destination.project
        if not store.exclusions().excludes(workspace.path):
            workspaces[workspace.path] = workspace
            session_counts[workspace.path] += 1
            hosts[workspace.path].add(session.host.host)

    names = names_in_hosts(store)
    found = [
        FoundWorkspace(
            path=path,
            name=workspace.title or names.get(path) or workspace.name,
            folder=str(store.placement.planned_folder(workspace)),
            hosts=sorted(hosts[path]),
            sessions=session_counts[path],
            skipped=path in store.settings.skipped,
        )
        for path, workspace in workspaces.items()
    ]
    return sorted(found, key=lambda workspace: (-workspace.sessions, workspace.path))


def dry_run(store: Store) -> SyncReport:
    """Report what a sync would store. This reads the packs themselves, because opening the cache writes files."""
    problems: list[Problem] = []
    new_messages = Counter[str]()
    with store.pretending():
        for path, session_logs in _recorded_logs_by_workspace(store, problems).items():
            try:
                new_messages += _count_new_messages(store, store.registry.at(path), session_logs, problems)
            except (OSError, NewerFormat) as error:
                problems.append(Problem(path, describe(error)))
    return SyncReport(sessions=len(new_messages), messages=new_messages.total(), problems=problems)


def _recorded_logs_by_workspace(store: Store, problems: list[Problem]) -> dict[str, list[SessionLog]]:
    """Return the logs that a sync would read, by workspace path."""
    logs_by_workspace = defaultdict(list)
    for session_log in all_session_logs(store, problems):
        destination = session_log.destination
        if destination.workspace.records and not destination.is_left_out:
            logs_by_workspace[destination.workspace.path].append(session_log)
    return logs_by_workspace


def _count_new_messages(
    store: Store, workspace: Workspace, session_logs: list[SessionLog], problems: list[Problem]
) -> Counter[str]:
    """Count by session the messages that a sync would add to one workspace. Faulty logs are added to `problems`."""
    stored_keys: set[str] = set()
    forgotten = store.decisions.forgotten()
    if workspace.is_registered:
        workspace = drop_future_silences(store.registry, store.decisions.silences, workspace, store.clock.now())
        stored_keys = _message_keys(store.placement.brain(workspace))
        forgotten = store.forgotten_for(workspace)

    counts = Counter[str]()
    sessions = [session_log.session for session_log in session_logs]
    for session in sorted(sessions, key=lambda session: session.header.started):
        host, header, path, _parts = session
        event_filter = EventFilter(_silences_by_time(store, session, workspace), forgotten, host.host, header.session)
        try:
            with reading_host_file(path):
                reader = LogReader(host, path, header)
                for event in _new_messages(reader, event_filter, workspace, stored_keys):
                    stored_keys.add(event_filter.key(event))
                    counts[header.session] += 1
        except (UnreadableLog, OSError) as error:
            problems.append(unreadable_log_problem(path, error))
            continue
        if problem := damaged_log_problem(path, reader.faults, fault_count=len(reader.faults), is_torn=reader.torn):
            problems.append(problem)
    return counts


def _new_messages(
    reader: LogReader, event_filter: EventFilter, workspace: Workspace, stored_keys: set[str]
) -> Iterator[LogEvent]:
    is_turn_withheld = False
    for event in reader.events():
        if event.kind not in MESSAGE_KINDS or event.continues:
            continue
        event_filter.resolve_alias(event, stored_keys)
        status = event_filter.message_status(event, stored_keys)
        if event.kind == "user":
            is_turn_withheld = status == "withheld"
        if status == "new" and not (is_turn_withheld and is_rest_of_silent_turn(event, workspace)):
            yield event


def _silences_by_time(store: Store, session: SessionStart, workspace: Workspace) -> list[Silence]:
    """Return the silences that a sync would apply to the session by their times."""
    silences = store.decisions.silences.for_session(workspace, session.host.host, session.header).silences
    earlier = list(silences_before(store, session, workspace))
    return [silence for silence in silences if silence not in earlier]


def _message_keys(brain: Brain) -> set[str]:
    """Return the key of every message in the brain's packs, as `EventFilter.key` gives it."""
    keys: set[str] = set()
    for name in brain.folder.names():
        if not PACK_FILE.fullmatch(name):
            continue
        if pack := brain.load(name, Pack):
            scope = id_scope(pack.host, pack.session_id)
            keys.update(scope + message.id for message in pack.messages)
    return keys


def all_session_logs(store: Store, problems: list[Problem]) -> list[SessionLog]:
    """Return every log except those of subagents. Logs and folders that cannot be read are added to `problems`."""
    store.locator.tracker.check_all()
    scanner = LogScanner()
    settings = store.settings
    # A host that the person has not been asked about is included, because agreeing would record it too.
    places = [place for place in log_places(store.folders, settings) if settings.hosts.get(place.host.host, True)]
    sessions = []
    for log in scanner.scan(places):
        found = read_sessions(log)
        if isinstance(found, Problem):
            problems.append(found)
        else:
            sessions += found
    problems.extend(scanner.problems)
    destinations = find_destinations(store, sessions, uses_cache=False)
    return [SessionLog(session, destination) for session, destination in zip(sessions, destinations, strict=True)]
