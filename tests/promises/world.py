"""The machine and the model of one random history, and what all its steps share: talking and running the program."""

from itertools import count
from pathlib import Path

from hypothesis import note

from app.core.clock import Clock
from app.core.recording.silences import new_sessions
from tests.promises.checks import made_up_word
from tests.promises.model import SUBFOLDER, TOP, WORKTREE, Model, Session
from tests.promises.person import MINUTE, SESSION_TYPES, START
from tests.support import Machine, use_home


class World:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self.random = None
        self.model = Model()
        self.now = START
        self._monkeypatch = monkeypatch
        self._numbers = count()
        # The projects that are new, renamed or have a new worktree since the program last ran.
        self.changed = set()
        # Whether nothing has happened since the program last ran.
        self.has_just_run = False
        monkeypatch.setattr(Clock, "now", lambda _clock: self.now)
        # The file system does not go by the history's clock, so each log's time of creation is kept here, by session.
        self._creation_times = {}
        monkeypatch.setattr(new_sessions, "arrival_time", self._arrival_time)
        self.start_machine()

    def _arrival_time(self, file, _home):
        """A log that was not made on this machine was copied here."""
        made_here = (
            self._creation_times[session] for session in self.logs if session.id in Path(file).with_suffix("").parts
        )
        return next(made_here, self._machine_start)

    def start_machine(self):
        home = self.folder / self.new_name("home")
        (home / "work").mkdir(parents=True)
        use_home(self._monkeypatch, home)
        self.machine = Machine(home)
        self._machine_start = self.now
        self.is_recording = False
        # The log of each session on this machine.
        self.logs = {}

    def new_name(self, kind):
        return f"{kind}-{next(self._numbers)}"

    def new_word(self):
        return made_up_word(next(self._numbers))

    def path(self, name):
        return self.machine.home / "work" / name

    def worktree_path(self, project):
        return self.machine.home / "trees" / project.worktree

    def pick(self, choices):
        """One of the choices, or None if there is none."""
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def pick_project(self, condition=lambda project: True):
        return self.pick(filter(condition, self.model.projects.values()))

    def happen(self, description):
        """Note something that happens while the program is not running."""
        note(description)
        self.now += MINUTE
        self.has_just_run = False

    def talk(self):
        """Go on with a session, or start one."""
        session = self.pick(filter(self._can_go_on, self.logs))
        if session and self.random.random() < 0.5:
            self._say(session)
        elif project := self.pick_project():
            places = [TOP, TOP, SUBFOLDER, WORKTREE] if project.worktree else [TOP, TOP, SUBFOLDER]
            self.start_session(project, self.pick(places))

    def _can_go_on(self, session):
        return self.model.projects.get(session.project.name) is session.project

    def start_session(self, project, place):
        host = self.pick(SESSION_TYPES)
        session = Session(self.new_name("s"), host, project, place, project.name, project.worktree)
        folder = self.worktree_path(project) if place == WORKTREE else self.path(project.name)
        if place == SUBFOLDER:
            folder /= "src"
        self.model.sessions.append(session)
        self.logs[session] = SESSION_TYPES[host](self.machine, folder, session.id, self.now + MINUTE)
        self._creation_times[session] = self.now + MINUTE
        word = self._say(session)
        if self.random.random() < 0.5:
            self.logs[session].set_title(f"Title of {word}")

    def _say(self, session):
        word = self.new_word()
        self.happen(f"say {word} in {session.id}: {session.host}, {session.place} of {session.project.name}")
        self.logs[session].say(word, self.now)
        self.model.say(session, word)
        return word

    def sync(self):
        """A dry run first, which must count what the sync then stores."""
        self.happen("sync")
        planned = self.machine.ask("sync", "--dry-run")
        assert self.machine.ask("sync") == planned
        assert planned["problems"] == []
        self.is_recording = True
        self._note_run()

    def run(self, *arguments):
        """Run a command, which first stores what is new. Change the model for the command after this."""
        if not self.is_recording:
            self.sync()
        self.happen(" ".join(map(str, arguments)))
        self.machine.run(*arguments)
        self._note_run()

    def mute(self, project):
        """Unlike other commands, this takes effect before anything new is stored."""
        if not self.is_recording:
            self.sync()
        self.happen(f"mute {project.name}")
        self.machine.run("mute", "-w", self.path(project.name))
        self.model.mute(project)

    def configure(self, *arguments):
        """Change a setting, which stores nothing."""
        self.happen(" ".join(map(str, arguments)))
        self.machine.run("config", *arguments)

    def _note_run(self):
        self.model.run()
        self.changed = set()
        self.has_just_run = True
