"""The tables of brains' files and folders as they were last seen, by which changes from outside are noticed."""

from app.core.store.catalog.database import Database

# The checksum of a file that was seen but not read into the cache.
_UNREAD = 0


class FileTable:
    """Files and folders are named by their paths inside the brain. A stamp changes whenever the file does."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def stamps_in(self, brain: str, folder: str) -> dict[str, str]:
        """The stamp of each file in a folder, by the file's name."""
        # "0" is the character after "/", so this range is every name that starts with "folder/".
        query = "SELECT name, stamp FROM files WHERE brain = ? AND name > ? AND name < ?"
        return dict(self._database.rows(query, brain, f"{folder}/", f"{folder}0"))

    def checksum(self, brain: str, name: str) -> int | None:
        """The checksum of a file as it was last read, or None if it has never been seen."""
        checksums = self._database.column("SELECT checksum FROM files WHERE brain = ? AND name = ?", brain, name)
        return checksums[0] if checksums else None

    def bytes_by_brain(self) -> dict[str, int]:
        # A stamp starts with the file's size, and CAST reads just that leading number.
        return dict(self._database.rows("SELECT brain, sum(CAST(stamp AS INTEGER)) FROM files GROUP BY brain"))

    def put(self, brain: str, name: str, stamp: str, checksum: int = _UNREAD) -> None:
        self._database.run("REPLACE INTO files VALUES (?, ?, ?, ?)", brain, name, stamp, checksum)

    def remove(self, brain: str, name: str) -> None:
        self._database.run("DELETE FROM files WHERE brain = ? AND name = ?", brain, name)

    def retry_unread(self, brain: str) -> None:
        """Have the next catch-up look again at the files that were passed over."""
        self._database.run("DELETE FROM files WHERE brain = ? AND checksum = ?", brain, _UNREAD)
        self.put_folder_stamps(brain, {})

    def folder_stamps(self, brain: str) -> dict[str, str]:
        return dict(self._database.rows("SELECT name, stamp FROM folders WHERE brain = ?", brain))

    def put_folder_stamps(self, brain: str, stamps: dict[str, str]) -> None:
        """Replace all of the brain's folder stamps."""
        self._database.run("DELETE FROM folders WHERE brain = ?", brain)
        rows = [(brain, name, stamp) for name, stamp in stamps.items()]
        self._database.executemany("INSERT INTO folders VALUES (?, ?, ?)", rows)
