"""A user's machine in a scratch home folder."""

import contextlib
import io
import json
from types import SimpleNamespace
from unittest.mock import patch

import zstandard

from app.cli.main import run
from app.core.hosts.dsh.writer import DshWriter
from app.core.operations import meaning
from app.core.operations.memory import Memory
from app.core.system.folders import APP_NAME, Folders
from tests.support.clocks import DAY, FIXED_CLOCK
from tests.support.files import remove_folder


class Machine:
    """Writes logs and runs commands, in this process, in the scratch home and on `clock`."""

    def __init__(self, home, clock=FIXED_CLOCK):
        self.home = home
        self.clock = clock
        # Where commands run.
        self.current_folder = home
        self._sessions = 0

    @property
    def folders(self):
        """The product's folders, as a command that is run now would find them."""
        return Folders.of_user()

    def memory(self):
        """Return a new `Memory`, like the one that a command gets."""
        return Memory(self.folders, self.clock)

    def remove_cache(self):
        remove_folder(self.folders.cache)

    def workspace(self, name="main"):
        path = self.home / "work" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def keep_brains_in_projects(self):
        self.run("config", "brains-in-data-folder", "false")

    def session(self, workspace="main", days_ago=1.0, id=None, start=None, **header):
        """Start a DSH log, and return its writer. `workspace` is a name or a folder."""
        self._sessions += 1
        folder = self.workspace(workspace) if isinstance(workspace, str) else workspace
        start = start or self.clock.now() - int(days_ago * DAY)
        log = DshWriter(self.home / ".dsh", folder, id or f"s{self._sessions}", start, **header)
        if not days_ago:
            log.step = 1  # With the usual step, its messages would be in the future.
        return log

    def talk(self, prompt, reply="OK.", workspace="main", **options):
        """Log a session of one turn, and return its writer."""
        log = self.session(workspace, **options)
        log.turn(prompt, reply)
        return log

    def run(self, *arguments, stdin=b"", code=0):
        """Run the command line with no terminal, and check its exit code. Returns its output as `out` and `err`."""
        stdout = _text_stream()
        stderr = _text_stream()
        with (
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
            patch("sys.stdin", _text_stream(stdin)),
            contextlib.chdir(self.current_folder),
        ):
            exit_code = run([str(argument) for argument in arguments], lambda tray, demo: 0, self.clock)
        output = SimpleNamespace(out=stdout.buffer.getvalue().decode(), err=stderr.buffer.getvalue().decode())
        assert exit_code == code, output.err or output.out
        return output

    def ask(self, *arguments, **options):
        """Run a command with `--json`, and return its parsed answer."""
        return json.loads(self.run(*arguments, "--json", **options).out)

    def search(self, query, *arguments, workspace="main"):
        return json.loads(self.run("search", "-w", self.workspace(workspace), *arguments, "--json", "--", query).out)

    def found(self, query, *arguments, **options):
        """Return the session of each hit of a search, or the id of a pin or a note."""
        return [hit.get("sessionId") or hit["id"] for hit in self.search(query, *arguments, **options)["hits"]]

    def embed(self):
        """Store what is new, and embed it. This needs the fixture `with_model`."""
        self.run("sync")
        with self.memory() as memory:
            meaning.embed(memory)

    def exported(self):
        return [json.loads(line) for line in self.run("export", "--all").out.split("\n") if line]

    def texts(self):
        return [row["text"] for row in self.exported()]

    def files_holding(self, text, exact=False):
        """Return the product's files that hold the text, compressed or not. Case matters only if `exact`."""
        holding = []
        for path in self.home.rglob("*"):
            if path.is_file() and APP_NAME in str(path.relative_to(self.home)):
                data = _decompressed_content(path)
                if text.encode() in data or (not exact and text.lower().encode() in data.lower()):
                    holding.append(path)
        return holding


def _text_stream(data=b""):
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", write_through=True)


def _decompressed_content(path):
    """A damaged zstd file is returned as it is."""
    data = path.read_bytes()
    if path.suffix == ".zst":
        with contextlib.suppress(zstandard.ZstdError):
            return zstandard.ZstdDecompressor().decompress(data)
    return data
