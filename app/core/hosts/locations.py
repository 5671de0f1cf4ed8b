"""How a host declares where its folders are."""

from pathlib import Path

from msgspec import Struct

from app.core.system.folders import Folders


class Location(Struct, frozen=True):
    """A folder that environment variables can move."""

    # Its usual path below the home folder, such as ".pi/agent". Empty if it is used only when a variable is set.
    default: str
    # The variables that move it, each with the folder's path below the variable's value. The first that is set counts.
    variables: dict[str, str] = {}

    def path(self, folders: Folders) -> Path:
        for name, value in self.moved_by(folders).items():
            return Path(value, self.variables[name])
        return folders.home / self.default

    def moved_by(self, folders: Folders) -> dict[str, str]:
        """Return those of its variables that are set, each with its value as an absolute path."""
        names = [name for name in self.variables if folders.environment.get(name, "").strip()]
        return {name: str(folders.host_root(name, "")) for name in names}

    def is_in_use(self, folders: Folders) -> bool:
        return bool(self.default or self.moved_by(folders))


class OtherLogs(Struct, frozen=True):
    """Logs that a host keeps outside its root folder."""

    location: Location
    # As `Host.log_folders`, but below the location.
    log_folders: tuple[str, ...]
