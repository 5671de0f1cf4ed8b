"""Files, folders, locks, and what differs between operating systems."""
