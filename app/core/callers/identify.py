"""Works out which workspace and session a tool call comes from. When that is not certain, the call is refused."""

from collections.abc import Collection

from app.core.callers.lookup import Caller, HostLookup, newest
from app.core.callers.open_calls import OpenCalls
from app.core.errors import UserError
from app.core.hosts import HOST_FOR_CLIENTS_WITHOUT_ROOTS, HOST_FOR_OTHER_CLIENTS, HOSTS
from app.core.hosts.base import Host
from app.core.hosts.caller_rule import CALL_TIMEOUT_MS, UNKNOWN, Log, Request, TooEarly
from app.core.store.store import Store
from app.core.store.workspaces import canonical

# A lookup for each host, by the host's id.
_Lookups = dict[str, HostLookup]


class Callers:
    """Identifies the callers of one MCP server, each by the rule of its host."""

    def __init__(self, store: Store, folder: str | None, started: int) -> None:
        """With a `folder`, every call comes from that workspace. `started` is when the server started."""
        self._store = store
        self._given_folder = folder
        self._server_started = started
        self._open_calls = OpenCalls()

    def identify(self, request: Request, logs: Collection[Log], waited: float) -> Caller:
        """Return the caller of the request. Raises `TooEarly` to be asked again, or `UserError` to refuse the call.

        `logs` are as they were `waited` seconds after the request came.
        """
        lookups = self._lookups(request, logs, waited)
        if self._given_folder:
            return self._caller_in_given_folder(self._given_folder, request, logs, lookups)
        host = _calling_host(request)
        if host and host.caller_rule:
            return host.caller_rule.identify(lookups[host.host])

        # Any other client is identified by its roots, the folders that it says it works in.
        if request.roots is None:
            raise TooEarly
        caller = lookups[HOST_FOR_OTHER_CLIENTS.host].caller_in_folders(request.roots)
        if not caller:
            raise UserError(UNKNOWN)
        return caller

    def _lookups(self, request: Request, logs: Collection[Log], waited: float) -> _Lookups:
        return {
            host_id: HostLookup(
                host,
                request,
                store=self._store,
                all_logs=logs,
                open_calls=self._open_calls,
                waited=waited,
                server_started=self._server_started,
            )
            for host_id, host in HOSTS.items()
        }

    def _caller_in_given_folder(
        self, folder: str, request: Request, logs: Collection[Log], lookups: _Lookups
    ) -> Caller:
        """Return a caller in the folder's workspace, with its session if the logs show it. Never waits or refuses."""
        workspace = self._store.locator.covering(self._store.placement.find_workspace(folder))
        named_log = _named_log(lookups)
        calling_logs = [named_log] if named_log else self._logs_with_open_call(request, logs)
        sessions = set()
        for log in calling_logs:
            if caller := lookups[log.source.host].caller_of_log(log):
                sessions.update(caller.sessions)
        is_left_out = self._store.exclusions().leaves_out(workspace.path, canonical(folder))
        return Caller(workspace, sorted(sessions), is_left_out)

    def _logs_with_open_call(self, request: Request, logs: Collection[Log]) -> list[Log]:
        """Return the logs that have a call with the request's tool and arguments, and no result for it yet.

        If all such calls have timed out or were made before the server started, only the latest one counts.
        """
        since = request.time - CALL_TIMEOUT_MS
        matching = [call for call in self._open_calls.find(newest(logs), since) if call.matches(request)]
        fresh_since = max(since, self._server_started)
        latest = max((call.time for call in matching), default=0)
        return [call.log for call in matching if call.time >= fresh_since or call.time == latest]


def _calling_host(request: Request) -> Host | None:
    """Return the host whose rule identifies the caller, or None if no host's rule applies.

    The client's name is checked first, because hosts imitate one another's metadata.
    """
    for host in HOSTS.values():
        if host.caller_rule and host.caller_rule.is_client(request):
            return host
    for host in HOSTS.values():
        if host.caller_rule and host.caller_rule.is_like_client(request):
            return host
    return HOST_FOR_CLIENTS_WITHOUT_ROOTS if request.roots == [] else None


def _named_log(lookups: _Lookups) -> Log | None:
    """Return the log that an id in the request leads to, whichever host the id is from."""
    for host in HOSTS.values():
        if host.caller_rule and (log := host.caller_rule.named_log(lookups[host.host])):
            return log
    return None
