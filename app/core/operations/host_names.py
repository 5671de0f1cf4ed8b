"""The hosts' names as they stand in a sentence, so that no front spells them out."""

from app.core.hosts import HOSTS
from app.core.i18n import _, pgettext


def all_hosts() -> str:
    """Such as "A, B and C"."""
    return _listed(_labels(), _("{others} and {last}"))


def any_host() -> str:
    """Such as "A, B or C"."""
    return _listed(_labels(), _("{others} or {last}"))


def host_folders() -> str:
    """Where the hosts keep their logs by default, such as "~/.a and ~/.b"."""
    return _listed([f"~/{host.root_name}" for host in HOSTS.values()], _("{others} and {last}"))


def _labels() -> list[str]:
    return [host.label for host in HOSTS.values()]


def _listed(names: list[str], template: str) -> str:
    *others, last = names
    return template.format(others=pgettext("list", ", ").join(others), last=last)
