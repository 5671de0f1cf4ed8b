"""A sample of a folder's entries, by which a copy of it is recognised after the folder itself is gone.

A move to another file system makes a new folder, and so does any move where there are no birth times. It keeps the
entries' names, and usually their modification times.
"""

import os
import zlib
from contextlib import suppress
from itertools import islice

from app.core.system.folders import BRAIN_FOLDER

SAMPLE_SIZE = 16
# At most this many of a folder's entries are looked at.
MAX_ENTRIES = 2000
# These say nothing about a folder, because programs put them into any.
_COMMON_NAMES = (".git", BRAIN_FOLDER, ".DS_Store")

_NS_PER_MS = 10**6

# The modification time of each entry in milliseconds, by a digest of its name.
Contents = dict[str, int]


def contents_of(path: str) -> Contents:
    contents = {}
    with suppress(OSError, ValueError), os.scandir(path) as entries:
        for entry in islice(entries, MAX_ENTRIES):
            if entry.name not in _COMMON_NAMES:
                digest = f"{zlib.crc32(os.fsencode(entry.name)):08x}"
                with suppress(OSError):
                    contents[digest] = entry.stat(follow_symlinks=False).st_mtime_ns // _NS_PER_MS
    return contents


def sample_of(path: str) -> Contents:
    """The entries that have been unchanged the longest, and so are the most likely to stay so."""
    oldest_first = sorted(contents_of(path).items(), key=lambda entry: (entry[1], entry[0]))
    return dict(oldest_first[:SAMPLE_SIZE])


def has_most_names(contents: Contents, sample: Contents) -> bool:
    """Whether at least half of the sample's entries are there. An empty sample fits only an empty folder."""
    if not sample:
        return not contents
    return 2 * len(sample.keys() & contents.keys()) >= len(sample)


def unchanged_entries(contents: Contents, sample: Contents) -> set[str]:
    """The digests of the sample's entries that are in `contents` with the same time."""
    return {digest for digest, time in sample.items() if contents.get(digest) == time}
