"""Lists hosts for use in a sentence, so that no front has to spell them out."""

from collections.abc import Iterable

from app.core.hosts import HOSTS
from app.core.i18n import _, pgettext

# Of a longer list, this many hosts are named and the rest are counted.
NAMED_HOSTS = 3


def all_hosts() -> str:
    """Return a phrase such as "A, B, C and 10 other hosts"."""
    return name_hosts(HOSTS)


def any_host() -> str:
    """Return a phrase such as "A, B, C or 10 other hosts"."""
    return _list_hosts(HOSTS, full=_("{others} or {last}"), shortened=_("{named} or {count} other hosts"))


def name_hosts(ids: Iterable[str]) -> str:
    """Return a phrase such as "A", "A, B and C" or "A, B, C and 2 other hosts". There must be at least one host."""
    return _list_hosts(ids, full=_("{others} and {last}"), shortened=_("{named} and {count} other hosts"))


def _list_hosts(ids: Iterable[str], *, full: str, shortened: str) -> str:
    labels = [HOSTS[host].label for host in ids]
    separator = pgettext("list", ", ")
    if len(labels) == 1:
        return labels[0]
    other_count = len(labels) - NAMED_HOSTS
    # A single other host is named, which is no longer than counting it.
    if other_count > 1:
        return shortened.format(named=separator.join(labels[:NAMED_HOSTS]), count=other_count)
    return full.format(others=separator.join(labels[:-1]), last=labels[-1])
