"""Lists the hosts for use in a sentence, so that no front has to spell them out."""

from app.core.hosts import HOSTS
from app.core.i18n import _, pgettext


def all_hosts() -> str:
    """Return the hosts' names in the form "A, B and C"."""
    return _join(_labels(), _("{others} and {last}"))


def any_host() -> str:
    """Return the hosts' names in the form "A, B or C"."""
    return _join(_labels(), _("{others} or {last}"))


def host_folders() -> str:
    """Return the hosts' default folders in the form "~/.a, ~/.b and ~/.c"."""
    folders = [f"~/{host.root_location.default}" for host in HOSTS.values()]
    return _join(folders, _("{others} and {last}"))


def _labels() -> list[str]:
    return [host.label for host in HOSTS.values()]


def _join(names: list[str], template: str) -> str:
    separator = pgettext("list", ", ")
    return template.format(others=separator.join(names[:-1]), last=names[-1])
