"""The steps of a random history that are commands of the product."""

import shutil

from tests.promises import folders
from tests.promises.checks import exported_from, words_in


class Commands:
    def __init__(self, world):
        self.world = world
        self.model = world.model
        self._backups = []
        self._exports = []

    def actions(self):
        return [
            self.mute_or_unmute,
            self.mute_or_unmute,
            self.skip_or_stop_skipping,
            self.exclude_or_lift_exclusions,
            self.pin,
            self.forget_session,
            self.forget_pack,
            self.forget_text,
            self.forget_everything,
            self.export,
            self.import_export,
            self.back_up,
            self.restore,
            self.change_machine,
        ]

    def mute_or_unmute(self):
        world = self.world
        project = world.pick_project()
        if project and project.top.is_muted:
            world.run("unmute", "-w", world.path(project.name))
            self.model.unmute(project.top)
        elif project:
            world.mute(project)
        self._finish_command()

    def skip_or_stop_skipping(self):
        world = self.world
        if project := world.pick_project():
            options = ["--remove"] if project.top.is_skipped else []
            world.configure("skipped", world.path(project.name), *options)
            project.top.is_skipped = not project.top.is_skipped

    def exclude_or_lift_exclusions(self):
        world = self.world
        if self.model.excluded_names and world.random.random() < 0.6:
            world.configure("exclude", "[]")
            self.model.excluded_names = set()
        elif project := world.pick_project():
            world.configure("exclude", world.path(project.name))
            self.model.excluded_names.add(project.name)

    def pin(self):
        world = self.world
        if project := world.pick_project(lambda project: not project.top.is_muted):
            word = world.new_word()
            world.run("pin", f"remark {word}", "-w", world.path(project.name))
            self.model.take_in({word}, project.top)
            self._finish_command()

    def forget_session(self):
        world = self.world
        stored_words = self.model.stored_words()
        session = world.pick(session for session in self.model.sessions if session.words() & stored_words)
        if session:
            world.run("forget", "--session", session.id, "--yes")
            self.model.forget_sessions([session], self.model.workspaces)

    def forget_pack(self):
        world = self.world
        project = world.pick_project(lambda project: project.top.words)
        if not project:
            return
        folder = world.path(project.name)
        world.run("status")
        rows = exported_from(world.machine, folder)
        if chosen := world.pick(rows):
            id = chosen["packageId"] or chosen["id"]
            words = words_in([row["text"] for row in rows if id in (row["packageId"], row["id"])])
            world.run("forget", "--pack", id, "-w", folder, "--yes")
            self.model.forget(words, [project.top])

    def forget_text(self):
        if word := self.world.pick(sorted(self.model.stored_words())):
            self.world.run("forget", "--text", word, "--all", "--yes")
            self.model.forget({word}, self.model.workspaces)

    def forget_everything(self):
        """The project may be one that was deleted."""
        world = self.world
        if project := world.pick([*self.model.projects.values(), *self.model.deleted.values()]):
            folder = world.path(project.name)
            if not folder.exists() and not project.top.is_known:
                return
            world.run("status")
            session_ids = {row["sessionId"] for row in exported_from(world.machine, folder)}
            world.run("forget", "--everything", "-w", folder, "--yes")
            self.model.forget_everything(project.top, session_ids)

    def export(self):
        world = self.world
        file = world.folder / f"{world.new_name('export')}.jsonl"
        world.run("export", "--all", "--out", file)
        self._exports.append(file)

    def import_export(self):
        world = self.world
        file = world.pick(self._exports)
        project = world.pick_project(lambda project: not project.top.is_muted)
        if file and project and file.stat().st_size:
            world.run("import", file, "-w", world.path(project.name))
            self.model.take_in(words_in(file.read_text("utf-8")), project.top)
            self._finish_command()

    def back_up(self):
        world = self.world
        file = world.folder / f"{world.new_name('backup')}.zip"
        world.run("backup", file)
        self._backups.append(file)

    def restore(self):
        """Memory has all that an earlier backup holds, or has forgotten it, so this changes nothing."""
        if file := self.world.pick(self._backups):
            self.world.run("restore", file, "--yes")

    def change_machine(self):
        """Restore a fresh backup in a new home folder, before or after the projects are copied there."""
        world = self.world
        self.back_up()
        old_home = world.machine.home
        world.start_machine()
        with_logs = world.pick([True, False])
        steps = [lambda: self._copy_projects(old_home), self._restore_latest]
        world.random.shuffle(steps)
        if with_logs:
            self._copy_logs(old_home)
        for step in steps:
            step()
        folders.delete(old_home)
        self.model.change_machine(old_home.name, with_logs=with_logs)
        world.changed = set(self.model.projects.values())

    def _copy_projects(self, old_home):
        self.world.happen("copy the projects to a new machine")
        for name in self.model.projects:
            folders.copy(old_home / "work" / name, self.world.path(name))

    def _copy_logs(self, old_home):
        self.world.happen("copy the logs to a new machine")
        for name in (".dsh", ".claude"):
            if (old_home / name).exists():
                shutil.copytree(old_home / name, self.world.machine.home / name)

    def _restore_latest(self):
        self.world.happen("restore on a new machine")
        self.world.machine.run("restore", self._backups[-1], "--yes")

    def _finish_command(self):
        """A command that stores only its own workspace is followed by one that stores all."""
        self.world.run("status")
