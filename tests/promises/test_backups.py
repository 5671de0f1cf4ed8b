"""A restore keeps every decision, finds each project's folder, and adds nothing twice."""

import json
import zipfile

import pytest

from app.core.system.folders import VIEW_FILE, Folders
from tests.promises.folders import clone, copy, delete, rename
from tests.promises.person import MINUTE

NAMES = ["app", "muted", "skipped", "excluded"]


def back_up(person, name="backup.zip"):
    file = person.home.parent / name
    person.run("backup", file)
    return file


def change_machine(person, name="new home"):
    """Return the old home folder."""
    old_home = person.home
    person.use_home(old_home.parent / name)
    return old_home


def rewrite(file, change):
    """Pass the members of a zip, by name, to `change`."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def rewrite_manifest(file, change):
    def change_members(members):
        manifest = json.loads(members["backup.json"])
        change(manifest)
        members["backup.json"] = json.dumps(manifest)

    rewrite(file, change_members)


def fill(person, kind="repository"):
    """Make the projects in `NAMES`, each with the decision that it is named after."""
    person.project("app", kind, word="walrus")
    person.run("mute", "-w", person.project("muted", kind, word="heron"))
    person.run("config", "skipped", person.project("skipped", kind))
    person.run("config", "exclude", person.project("excluded", kind))


def talk_everywhere(person, parent=""):
    for name in NAMES:
        person.talk(person.path(parent) / name, "later" if name == "app" else "private")


@pytest.mark.parametrize("kind", ["plain", "repository"])
@pytest.mark.parametrize("is_cloned_first", [True, False])
@pytest.mark.parametrize("is_old_home_there", [True, False])
def test_every_decision_holds_on_a_new_machine(person, kind, is_cloned_first, is_old_home_there):
    fill(person, kind)
    file = back_up(person)
    server = copy(person.path(""), person.home.parent / "server")
    old_home = change_machine(person)
    if not is_old_home_there:
        delete(old_home)
    if not is_cloned_first:
        person.run("restore", file, "--yes")
        person.run("sync")
    for name in NAMES:
        fetch = copy if kind == "plain" else clone
        fetch(server / name, person.path(name))
    if is_cloned_first:
        person.run("restore", file, "--yes")

    talk_everywhere(person)
    for _again in range(2):
        assert person.stored() == {"app": ["later", "walrus"], "muted": ["heron"]}
        assert person.agent_finds(person.path("app"), "walrus")
        person.run("restore", file, "--yes")
    person.talk(rename(person.path("skipped"), person.path("renamed")), "private")
    assert person.stored() == {"app": ["later", "walrus"], "muted": ["heron"]}


@pytest.mark.parametrize("is_restored_before", [True, False])
def test_a_map_says_where_the_projects_are_now(person, is_restored_before):
    fill(person)
    file = back_up(person)
    old_home = change_machine(person)
    copy(old_home / "work", person.path("code"))
    delete(old_home)
    if is_restored_before:
        person.run("restore", file, "--yes")
    for _again in range(2):
        person.run("restore", file, "--map", old_home / "work", person.path("code"), "--yes")
    talk_everywhere(person, "code")
    assert person.stored() == {"code/app": ["later", "walrus"], "code/muted": ["heron"]}


@pytest.mark.parametrize("kind", ["plain", "repository"])
def test_a_backup_merges_into_projects_that_have_memory_here(person, kind):
    fill(person, kind)
    file = back_up(person)
    old_home = change_machine(person)
    copy(old_home / "work", person.path(""))
    for name in NAMES:
        person.talk(person.path(name), "local")
    person.run("sync")
    for _again in range(2):
        person.run("restore", file, "--yes")
    talk_everywhere(person)

    expected = {name: ["local"] for name in NAMES} | {"app": ["later", "local", "walrus"], "muted": ["heron", "local"]}
    assert person.stored() == expected


@pytest.mark.parametrize("is_made_first", [True, False])
@pytest.mark.parametrize("is_old_home_there", [True, False])
def test_another_repository_in_the_same_place_does_not_get_the_memory(person, is_made_first, is_old_home_there):
    person.project(word="walrus")
    file = back_up(person)
    old_home = change_machine(person)
    if not is_old_home_there:
        delete(old_home)
    if not is_made_first:
        person.run("restore", file, "--yes")
    app = person.project(word="heron")
    person.run("restore", file, "--yes")
    assert not person.agent_finds(app, "walrus")
    assert person.stored() == {"app": ["heron"], "app (~2026-03-02)": ["walrus"]}


def test_links_and_the_window_come_along(person):
    app = person.project(word="walrus")
    person.run("brain", "link", person.project("lessons", "plain", word="heron"), "-w", app, "--yes")
    (Folders.of_user().config / VIEW_FILE).write_text('{"page": "pins"}')
    file = back_up(person)
    old_home = change_machine(person)
    copy(old_home / "work", person.path(""))
    person.talk(person.path("lessons"), "local")
    person.run("sync")
    person.run("restore", file, "--yes")

    assert person.agent_finds(person.path("app"), "heron")
    assert person.agent_finds(person.path("app"), "local")
    assert not person.agent_finds(person.path("lessons"), "walrus")
    assert (Folders.of_user().config / VIEW_FILE).read_text() == '{"page": "pins"}'


def test_logs_that_come_along_add_nothing_twice_and_nothing_private(person):
    fill(person)
    talk_everywhere(person)
    person.run("unmute", "-w", person.path("muted"))
    person.run("forget", "--text", "walrus", "--all", "--yes")
    expected = person.stored()
    file = back_up(person)
    old_home = change_machine(person)
    for name in ("work", ".claude"):
        copy(old_home / name, person.home / name)
    delete(old_home)
    person.run("restore", file, "--yes")
    assert person.stored() == expected


def test_an_older_backup_undoes_no_later_decision(person):
    fill(person)
    file = back_up(person)
    person.now -= 600 * MINUTE
    person.run("unmute", "-w", person.path("muted"))
    person.run("mute", "-w", person.path("app"))
    person.run("config", "skipped", person.path("skipped"), "--remove")
    person.run("forget", "--everything", "-w", person.path("app"), "--yes")
    person.run("config", "skipped", person.path("excluded"))
    person.run("config", "exclude", person.path("excluded"), "--remove")
    person.run("restore", file, "--yes")
    assert person.machine.ask("config", "exclude") == {"exclude": []}
    for name in NAMES:
        person.talk(person.path(name), "later")
    assert person.stored() == {"muted": ["heron", "later"], "skipped": ["later"]}


def test_memory_that_was_moved_by_export_and_forget_survives_a_restore(person):
    old = person.project("old", word="walrus")
    person.run("export", "-w", old, "--out", person.home / "old.jsonl")
    person.run("import", person.home / "old.jsonl", "-w", person.project("new"))
    person.run("forget", "--everything", "-w", old, "--yes")
    file = back_up(person)
    delete(change_machine(person))
    person.run("restore", file, "--yes")
    assert person.stored() == {"new": ["walrus"]}


def test_a_backup_from_windows_is_placed_by_its_home_folder_and_by_a_map(person):
    fill(person, "plain")
    person.project("tools", "plain", word="otter")
    file = back_up(person)

    def on_windows(path):
        name = path.removeprefix(str(person.path("")))[1:]
        return "D:\\code\\tools" if name == "tools" else f"C:\\Users\\李\\work\\{name}"

    def move_to_windows(manifest):
        manifest["home"] = "C:\\Users\\李"
        for workspace in manifest["workspaces"]:
            workspace["path"] = on_windows(workspace["path"])
        for key in ("skipped", "exclude"):
            manifest["settings"][key] = [on_windows(path) for path in manifest["settings"][key]]

    rewrite_manifest(file, move_to_windows)
    change_machine(person)
    person.run("restore", file, "--map", "D:\\code", person.path("code"), "--yes")
    for name in NAMES:
        person.project(name, "plain")
    talk_everywhere(person)
    assert person.stored() == {"app": ["later", "walrus"], "muted": ["heron"], "code/tools": ["otter"]}


BAD_MEMBERS = {
    "an absolute path": "/etc/evil",
    "a path that escapes": "../evil",
    "a decision that escapes": "decisions/../../evil",
    "a damaged tombstone": "decisions/tombstones/0123456789abcdef.json.zst",
    "a brain of no workspace": "brains/0123456789abcdef/pins/pin-00000000000000.json",
    "a damaged manifest": "backup.json",
}
BAD_WORKSPACES = {
    "an id that escapes": {"id": "../evil"},
    "a former id that escapes": {"formerIds": ["../evil"]},
    "no id": {"id": ""},
    "no path": {"path": ""},
    "a path that no folder can have": {"path": "/work/a\0b"},
}


def assert_refused(person, file):
    change_machine(person)
    assert "damaged or not" in person.run("restore", file, "--yes", code=1).err
    assert list(person.home.iterdir()) == []


@pytest.mark.parametrize("name", BAD_MEMBERS.values(), ids=BAD_MEMBERS)
def test_a_backup_with_a_bad_member_changes_nothing(person, name):
    person.project(word="walrus")
    file = back_up(person)
    rewrite(file, lambda members: members.update({name: b"nonsense"}))
    assert_refused(person, file)


@pytest.mark.parametrize("fields", BAD_WORKSPACES.values(), ids=BAD_WORKSPACES)
def test_a_backup_with_a_bad_workspace_changes_nothing(person, fields):
    person.project(word="walrus")
    file = back_up(person)
    rewrite_manifest(file, lambda manifest: manifest["workspaces"].append({"id": "a1", "path": "/work/a"} | fields))
    assert_refused(person, file)


def test_a_backup_that_lists_a_workspace_twice_changes_nothing(person):
    person.project(word="walrus")
    file = back_up(person)
    rewrite_manifest(file, lambda manifest: manifest["workspaces"].append(manifest["workspaces"][0] | {"path": "/a"}))
    assert_refused(person, file)
