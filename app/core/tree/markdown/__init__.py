"""The Markdown of note files: how it divides into notes, and how a note is written. Nothing here touches a file."""
