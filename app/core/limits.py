"""Limits on input, all far above real use. docs/privacy.md lists them."""

# The size of one line of a log, decompressed.
RECORD_BYTES = 64 * 2**20
# The size of a log that is one JSON value, and so has to be read whole.
REWRITTEN_LOG_BYTES = 512 * 2**20
# The size of one pack, tombstone or raw archive, decompressed.
BRAIN_FILE_BYTES = 256 * 2**20
# A compressed log may expand to this many times its own size, plus four times RECORD_BYTES.
EXPANSION_RATIO = 2_000
# The length of the JSON of one conversation in an export.
CONVERSATION_CHARS = 60_000_000
# The number of zips in an export, and how many may lie inside one another. EXPANSION_RATIO limits them too.
EXPORT_ZIPS = 200
EXPORT_ZIP_DEPTH = 3
# The length of a query, a pin and a note.
QUERY_CHARS = 10_000
PIN_CHARS = 100_000
NOTE_CHARS = 100_000
# The number of tags on one pin, and the length of each.
PIN_TAGS = 12
TAG_CHARS = 64
# The length of a title that the person gives a session.
GIVEN_TITLE_CHARS = 200
# The number of hits that one search may ask for.
MAX_HITS = 100
# The number of other wordings of one query.
OTHER_WORDINGS = 5
