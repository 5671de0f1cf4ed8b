"""A workspace is a folder, not a path: it keeps its memory when it moves, and no other folder gets that memory."""

import pytest

from tests.promises.folders import (
    KINDS,
    add_worktree,
    clone,
    copy,
    delete,
    move_to_another_disk,
    remove_worktree,
    rename,
    reuses_names,
    swap,
)
from tests.support import git

HOSTS = ["claude", "dsh"]
WITH_COMMITS = ["repository", "with a remote"]
# Where the fixed clock puts a workspace whose path another folder has taken.
REPLACED_APP = "app (~2026-03-02)"


@pytest.mark.parametrize("kind", KINDS)
def test_a_renamed_project_keeps_its_memory_and_its_links(person, kind):
    app = person.project("app", kind, word="walrus")
    reader = person.project("reader", word="heron")
    person.run("brain", "link", app, "-w", reader, "--yes")
    running = person.talk(app, "unsynced")
    moved = rename(app, person.path("clients/shop"))
    person.go_on(running, "continued")
    person.talk(moved, "later")

    assert person.stored() == {"clients/shop": ["continued", "later", "unsynced", "walrus"], "reader": ["heron"]}
    assert person.agent_finds(moved, "walrus")
    assert person.agent_finds(reader, "walrus")
    assert not person.agent_finds(moved, "heron")


@pytest.mark.parametrize("kind", KINDS)
def test_a_renamed_parent_takes_its_projects_along(person, kind):
    person.project("clients/a", kind, word="walrus")
    person.project("clients/b", kind, word="heron")
    rename(person.path("clients"), person.path("customers"))

    assert person.agent_finds(person.path("customers/a"), "walrus")
    assert person.agent_finds(person.path("customers/b"), "heron")
    assert person.stored() == {"customers/a": ["walrus"], "customers/b": ["heron"]}


def test_a_workspace_in_a_subfolder_moves_with_its_project(person):
    app = person.project(word="walrus")
    person.talk(app / "src", "heron", host="dsh")
    person.run("sync")
    rename(app, person.path("shop"))
    assert person.stored() == {"shop": ["walrus"], "shop/src": ["heron"]}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("host", HOSTS)
@reuses_names
def test_two_projects_that_swap_names_keep_their_own_memory(person, kind, host):
    one = person.project("one", kind, word="walrus")
    other = person.project("other", kind, word="heron")
    person.talk(one, "before", host)
    swap(one, other)
    person.talk(one, "after", host)

    assert person.stored() == {"one": ["after", "heron"], "other": ["before", "walrus"]}
    assert not person.agent_finds(one, "walrus")


@pytest.mark.parametrize("kind", KINDS)
@reuses_names
def test_a_new_folder_under_the_name_of_a_renamed_one_starts_empty(person, kind):
    app = person.project("app", kind, word="walrus")
    person.talk(app, "unsynced")
    rename(app, person.path("old"))
    person.talk(person.project("app", kind), "heron")

    assert not person.agent_finds(app, "walrus")
    assert person.stored() == {"app": ["heron"], "old": ["unsynced", "walrus"]}


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_starts_empty(person, kind):
    app = person.project("app", kind, word="walrus")
    duplicate = copy(app, person.path("copy"))
    assert not person.agent_finds(duplicate, "walrus")
    person.talk(duplicate, "heron")
    assert person.stored() == {"app": ["walrus"], "copy": ["heron"]}


def test_a_deleted_copy_leaves_its_memory_neither_to_its_template_nor_to_the_next_copy(person):
    template = person.project("template")
    first = copy(template, person.path("client-a"))
    person.talk(first, "walrus")
    person.run("sync")
    delete(first)
    second = copy(template, person.path("client-b"))

    assert not person.agent_finds(template, "walrus")
    assert not person.agent_finds(second, "walrus")
    assert person.stored() == {"client-a": ["walrus"]}


@pytest.mark.parametrize("has_committed", [False, True])
@pytest.mark.parametrize("new_name", ["later/client", "later/other"])
def test_a_copy_of_an_unknown_template_does_not_get_the_memory_of_a_deleted_one(person, has_committed, new_name):
    template = person.project("templates/web")
    first = copy(template, person.path("client"))
    person.talk(first, "walrus")
    person.run("sync")
    if has_committed:
        git(first, "commit", "--allow-empty", "-m", "work")
        person.run("sync")
    delete(first)
    assert not person.agent_finds(copy(template, person.path(new_name)), "walrus")


def test_a_copy_of_a_template_keeps_its_memory_from_disk_to_disk_once_it_has_a_commit(person):
    app = copy(person.project("template"), person.path("app"))
    git(app, "commit", "--allow-empty", "-m", "work")
    person.talk(app, "walrus")
    person.run("sync")
    for disk in ("one", "two"):
        app = move_to_another_disk(app, person.path(f"{disk}/app"))
        assert person.agent_finds(app, "walrus")


@pytest.mark.parametrize("kind", WITH_COMMITS)
@pytest.mark.parametrize("new_name", ["disk/app", "disk/shop"])
def test_a_repository_that_moves_to_another_disk_keeps_its_memory(person, kind, new_name):
    app = person.project("app", kind, word="walrus")
    moved = move_to_another_disk(app, person.path(new_name))
    assert person.agent_finds(moved, "walrus")
    assert person.stored() == {new_name: ["walrus"]}


def test_a_plain_folder_that_moves_to_another_disk_is_joined_by_hand(person):
    app = person.project("app", "plain", word="walrus")
    moved = move_to_another_disk(app, person.path("disk/app"))
    person.talk(moved, "heron")
    person.run("brain", "join", app, "-w", moved, "--yes")
    assert person.stored() == {"disk/app": ["heron", "walrus"]}


def test_both_folders_of_a_joined_workspace_lead_to_it(person):
    app = person.project("app", word="walrus")
    old = person.project("old", word="heron")
    person.run("brain", "join", old, "-w", app, "--yes")
    person.talk(old / "src", "later")
    assert person.stored() == {"app": ["heron", "later", "walrus"]}
    person.run("mute", "-w", app)
    person.talk(old / "src", "private", host="dsh")
    assert person.stored() == {"app": ["heron", "later", "walrus"]}


def test_a_repository_that_is_put_aside_for_a_fresh_clone_shares_its_memory_with_that(person):
    app = person.project(word="walrus")
    old = rename(app, person.path("app.old"))
    clone(old, app)
    assert person.agent_finds(app, "walrus")
    assert person.agent_finds(old / "src", "walrus")


@pytest.mark.parametrize("old_kind", KINDS)
@pytest.mark.parametrize("new_kind", ["empty repository", "with a remote"])
@reuses_names
def test_another_repository_under_an_old_name_starts_empty(person, old_kind, new_kind):
    app = person.project("app", old_kind, word="walrus")
    person.talk(app / "src", "inner", host="dsh")
    person.run("sync")
    person.talk(app, "unsynced")
    delete(app)
    person.project("app", new_kind)
    person.talk(app / "src", "heron", host="dsh")

    assert not person.agent_finds(app / "src", "inner")
    assert not person.agent_finds(app, "walrus")
    expected = {"app/src": ["heron"], REPLACED_APP: ["unsynced", "walrus"], f"{REPLACED_APP}/src": ["inner"]}
    assert person.stored() == expected


@reuses_names
def test_a_subfolder_of_a_deleted_project_is_not_taken_for_that_of_the_one_before(person):
    app = person.project()
    person.talk(app, "walrus")
    person.talk(app / "src", "inner", host="dsh")
    person.run("sync")
    rename(app, person.path("old"))
    person.project(word="heron")
    person.talk(app / "src", "later")
    delete(app)
    assert person.stored() == {"app": ["heron", "later"], "old": ["walrus"], "old/src": ["inner"]}


@pytest.mark.parametrize("meanwhile", ["nothing", "a sync", "an empty folder", "another repository"])
def test_a_fresh_clone_in_the_old_place_keeps_the_memory(person, meanwhile):
    source = person.project("source")
    app = clone(source, person.path("app"))
    person.talk(app, "walrus")
    person.run("sync")
    delete(app)
    if meanwhile == "an empty folder":
        app.mkdir()
    elif meanwhile == "another repository":
        person.project("app")
    if meanwhile != "nothing":
        person.run("sync")
    if meanwhile == "another repository":
        delete(app)
    clone(source, app)

    assert person.agent_finds(app, "walrus")
    assert person.stored() == {"app": ["walrus"]}


def test_a_second_clone_starts_empty(person):
    app = person.project(word="walrus")
    second = clone(app, person.path("second"))
    delete(app)
    assert not person.agent_finds(second, "walrus")


def test_a_plain_folder_that_is_put_back_or_becomes_a_repository_keeps_its_memory(person):
    app = person.project("app", "plain", word="walrus")
    delete(app)
    person.project("app", "plain", word="heron")
    git(app, "init")
    git(app, "commit", "--allow-empty", "-m", "start")
    assert person.stored() == {"app": ["heron", "walrus"]}


@pytest.mark.parametrize("host", HOSTS)
def test_a_session_in_a_removed_worktree_stays_with_its_repository(person, host):
    app = person.project(word="walrus")
    tree = add_worktree(app, person.path("fix"))
    person.run("sync")
    person.talk(tree, "heron", host)
    remove_worktree(app, tree)
    for _rebuild in range(2):
        assert person.stored() == {"app": ["heron", "walrus"]}
        person.lose_cache()


def test_a_session_stays_in_its_workspace_when_all_but_the_data_folder_is_lost(person):
    app = person.project(word="walrus")
    session = person.talk(app / "src", "heron")
    person.run("sync")
    git(app / "src", "init")
    person.lose_cache()
    person.lose_config()
    person.go_on(session, "later")
    assert person.stored() == {"app": ["heron", "later", "walrus"]}


@pytest.mark.usefixtures("no_birth_times")
class TestWithoutBirthTimes:
    def test_a_renamed_repository_keeps_its_memory_and_its_mute(self, person):
        app = person.project(word="walrus")
        person.run("mute", "-w", app)
        person.talk(rename(app, person.path("shop")), "private")
        assert person.stored() == {"shop": ["walrus"]}

    def test_repositories_that_swap_names_keep_their_own_memory(self, person):
        one = person.project("one", word="walrus")
        other = person.project("other", word="heron")
        person.run("mute", "-w", other)
        swap(one, other)
        person.talk(one, "private")
        person.talk(other, "later")
        assert person.stored() == {"one": ["heron"], "other": ["later", "walrus"]}

    @pytest.mark.parametrize("kind", KINDS)
    def test_a_copy_starts_empty(self, person, kind):
        app = person.project("app", kind, word="walrus")
        assert not person.agent_finds(copy(app, person.path("copy")), "walrus")
        assert person.agent_finds(app, "walrus")

    def test_another_repository_under_an_old_name_starts_empty(self, person):
        app = person.project(word="walrus")
        delete(app)
        assert not person.agent_finds(person.project(), "walrus")

    def test_a_new_folder_does_not_get_the_memory_of_a_deleted_one_whose_inode_it_has(self, person):
        delete(person.project("app", "plain", word="walrus"))
        assert not person.agent_finds(person.project("shop", "plain"), "walrus")
