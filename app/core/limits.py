"""Limits on input, all far above real use. docs/privacy.md lists them."""

RECORD_BYTES = 64 * 2**20
"""One line of a log, decompressed."""
BRAIN_FILE_BYTES = 256 * 2**20
"""One pack, tombstone or raw archive, decompressed."""
EXPANSION_RATIO = 2_000
"""How many times its own size a compressed log may give, beyond its first RECORD_BYTES * 4."""
CONVERSATION_CHARS = 60_000_000
"""The JSON of one conversation in an export."""
QUERY_CHARS = 10_000
PIN_CHARS = 100_000
NOTE_CHARS = 100_000
PIN_TAGS = 12
TAG_CHARS = 64
HITS = 100
