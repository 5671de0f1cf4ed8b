"""What a mute, a skip and an exclusion cover, and that they follow their folder."""

import pytest

from tests.promises.folders import (
    KINDS,
    add_worktree,
    copy,
    delete,
    move_to_another_disk,
    remove_worktree,
    rename,
    reuses_names,
    swap,
)
from tests.promises.person import RootsClient, ask_as_agent

HOSTS = ["claude", "dsh"]
WAYS = ["mute", "unlink", "skip", "exclude"]
# The ways that stop at other repositories and at known workspaces.
SHALLOW_WAYS = ["mute", "unlink", "skip"]


def keep_out(person, folder, way):
    commands = {
        "mute": ["mute", "-w", folder],
        "unlink": ["brain", "unlink", folder, "-w", folder, "--yes"],
        "skip": ["config", "skipped", folder],
        "exclude": ["config", "exclude", folder],
    }
    person.run(*commands[way])


@pytest.fixture(autouse=True)
def recording(person):
    person.run("sync")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", KINDS)
def test_it_covers_subfolders_and_follows_a_rename(person, way, kind):
    app = person.project("app", kind)
    keep_out(person, app, way)
    for host in HOSTS:
        person.talk(app / "src", "private", host)
    moved = rename(app, person.path("clients/shop"))
    for host in HOSTS:
        person.talk(moved, "private", host)
        person.talk(moved / "src", "private", host)

    assert person.stored() == {}
    person.lose_cache()
    person.lose_config()
    assert person.stored() == {}
    assert person.machine.files_holding("private") == []


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("host", HOSTS)
def test_it_covers_a_worktree_even_after_that_is_removed(person, way, host):
    app = person.project()
    tree = add_worktree(app, person.path("fix"))
    keep_out(person, app, way)
    person.talk(tree, "private", host)
    assert person.stored() == {}
    person.talk(tree, "private", host)
    remove_worktree(app, tree)
    person.lose_cache()
    assert person.stored() == {}


@pytest.mark.parametrize("way", WAYS)
def test_it_follows_a_renamed_parent_and_a_move_to_another_disk(person, way):
    keep_out(person, person.project("clients/app"), way)
    rename(person.path("clients"), person.path("customers"))
    person.talk(person.path("customers/app"), "private")
    assert person.stored() == {}
    person.talk(move_to_another_disk(person.path("customers/app"), person.path("disk/app")), "private")
    assert person.stored() == {}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", ["plain", "empty repository"])
@pytest.mark.parametrize("new_name", ["disk/diary", "disk/journal"])
def test_it_follows_a_folder_without_a_history_to_another_disk(person, way, kind, new_name):
    diary = person.project("diary", kind, word="walrus")
    keep_out(person, diary, way)
    moved = move_to_another_disk(diary, person.path(new_name))
    person.talk(moved / "src", "private", "dsh")
    person.talk(moved, "private")
    person.talk(person.project("other/app", kind), "heron")
    assert person.stored() == {"diary": ["walrus"], "other/app": ["heron"]}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", ["plain", "empty repository"])
def test_it_follows_a_rename_where_there_are_no_birth_times(person, no_birth_times, way, kind):
    diary = person.project("diary", kind)
    keep_out(person, diary, way)
    person.talk(rename(diary, person.path("journal")), "private")
    assert person.stored() == {}


def test_it_follows_a_copy_with_new_times_by_its_name_until_that_is_unmuted(person):
    diary = person.project("diary", "plain")
    keep_out(person, diary, "mute")
    delete(diary)
    moved = person.project("disk/diary", "plain")
    person.talk(moved, "private")
    person.run("unmute", "-w", moved)
    person.talk(moved, "heron")
    assert person.stored() == {"disk/diary": ["heron"]}


def test_it_does_not_follow_a_namesake_with_other_contents_or_a_copy_of_the_same_template(person):
    template = person.project("template", "plain", word="walrus")
    first = copy(template, person.path("client"))
    keep_out(person, first, "mute")
    delete(first)
    namesake = person.path("other/client")
    namesake.mkdir(parents=True)
    person.talk(namesake, "heron")
    person.talk(copy(template, person.path("second")), "otter")
    assert person.stored() == {"template": ["walrus"], "other/client": ["heron"], "second": ["otter"]}


@pytest.mark.parametrize("host", HOSTS)
def test_a_session_that_goes_on_after_its_folder_moved_to_an_excluded_place_stays_out(person, host):
    person.path("vault").mkdir(parents=True)
    keep_out(person, person.path("vault"), "exclude")
    app = person.project("clients/app")
    running = person.talk(app, "walrus", host)
    person.run("sync")
    rename(app, person.path("vault/2026/app"))
    person.go_on(running, "private")
    person.run("status")
    assert person.stored() == {"vault/2026/app": ["walrus"]}


@pytest.mark.parametrize("way", SHALLOW_WAYS)
@pytest.mark.parametrize("kind", ["plain", "repository"])
@reuses_names
def test_it_goes_with_its_folder_in_a_swap(person, way, kind):
    diary = person.project("diary", kind)
    app = person.project("app", kind, word="walrus")
    keep_out(person, diary, way)
    person.talk(diary, "private")
    swap(diary, app)
    person.talk(app, "private")
    person.talk(diary, "heron")
    assert person.stored() == {"diary": ["heron", "walrus"]}


@pytest.mark.parametrize("way", SHALLOW_WAYS)
@reuses_names
def test_a_new_project_under_the_name_of_a_renamed_one_is_recorded(person, way):
    app = person.project()
    keep_out(person, app, way)
    person.talk(app, "private")
    rename(app, person.path("old"))
    person.talk(person.project(), "heron")
    for _rebuild in range(2):
        assert person.stored() == {"app": ["heron"]}
        person.lose_cache()


@pytest.mark.parametrize("way", WAYS)
def test_it_stays_with_the_place_of_a_deleted_project(person, way):
    app = person.project()
    keep_out(person, app, way)
    person.talk(app, "private")
    delete(app)
    person.talk(person.project(), "private")
    assert person.stored() == {}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", ["plain", "repository"])
def test_only_an_exclusion_covers_other_repositories_and_known_workspaces_below(person, way, kind):
    app = person.project("app", kind)
    person.run("brain", "create", app / "src")
    nested = person.project("app/vendor/nested")
    keep_out(person, app, way)
    for host in HOSTS:
        person.talk(nested, host, host)
        person.talk(app / "src", host, host)
        person.talk(app / "vendor", "private", host)

    below = {"app/src": HOSTS, "app/vendor/nested": HOSTS}
    assert person.stored() == ({} if way == "exclude" else below)


@pytest.mark.parametrize("way", WAYS)
def test_only_an_exclusion_of_the_home_folder_covers_the_projects_in_it(person, way):
    keep_out(person, person.home, way)
    person.talk(person.home, "private")
    person.talk(person.project("app", "plain"), "walrus")
    assert person.stored() == ({} if way == "exclude" else {"app": ["walrus"]})


@pytest.mark.parametrize("way", ["skip", "exclude"])
def test_a_left_out_subfolder_of_a_repository_stays_out_when_either_is_renamed(person, way):
    app = person.project(word="walrus")
    running = person.talk(app / "src", "heron")
    person.run("sync")
    keep_out(person, app / "src", way)
    person.talk(app / "src", "private")
    shop = rename(app, person.path("shop"))
    person.go_on(running, "private")
    assert person.stored() == {"shop": ["heron", "walrus"]}
    person.talk(rename(shop / "src", shop / "lib"), "private")
    person.lose_cache()
    assert person.stored() == {"shop": ["heron", "walrus"]}


@pytest.mark.parametrize("start", ["", "src"])
def test_a_session_that_goes_on_after_its_project_swapped_names_with_an_excluded_one_stays_out(person, start):
    diary = person.project("diary", kind="plain")
    keep_out(person, diary, "exclude")
    app = person.project("app", word="narwhal")
    running = person.talk(app / start, "walrus", "dsh")
    person.run("sync")
    shop = rename(app, person.path("shop"))
    person.run("pins", "-w", shop)
    swap(diary, shop)
    person.go_on(running, "private")
    person.run("status")
    assert "private" not in str(person.stored())
    assert "walrus" in str(person.stored())


def test_a_folder_that_a_pattern_excluded_stays_out_under_a_name_that_does_not_match(person):
    person.run("config", "exclude", "secret-*")
    person.talk(person.project("secret-a/one"), "private")
    person.project("secret-a/two")
    person.run("sync")
    rename(person.path("secret-a"), person.path("plans"))
    person.talk(person.path("plans/two"), "private")
    assert person.stored() == {}


def test_a_subfolder_that_moves_out_of_a_skipped_project_stays_skipped(person):
    app = person.project("app", "plain")
    keep_out(person, app, "skip")
    person.talk(app / "src", "private")
    person.run("sync")
    person.talk(rename(app / "src", person.path("lib")), "private")
    assert person.stored() == {}


@reuses_names
def test_a_skip_means_the_folder_that_has_the_name_now(person):
    app = person.project("app", word="walrus")
    diary = person.project("diary", word="heron")
    swap(app, diary)
    keep_out(person, app, "skip")
    person.talk(app, "private")
    person.talk(diary, "later")
    assert person.stored() == {"app": ["heron"], "diary": ["later", "walrus"]}


def test_when_a_skip_is_lifted_each_session_goes_where_it_belongs(person):
    clients = person.project("clients", "plain")
    keep_out(person, clients, "skip")
    person.talk(person.project("clients/a", "plain"), "walrus")
    person.talk(person.project("clients/b", "plain"), "heron")
    assert person.stored() == {}
    customers = rename(clients, person.path("customers"))
    person.project("clients", "plain")
    person.run("config", "skipped", customers, "--remove")
    assert person.stored() == {"customers/a": ["walrus"], "customers/b": ["heron"]}


@pytest.mark.parametrize("way", ["skip", "exclude"])
def test_a_left_out_project_is_not_listed_and_gets_no_brain(person, way):
    person.machine.keep_brains_in_projects()
    app = person.project()
    keep_out(person, app, way)
    person.talk(app, "private")
    person.run("search", "private", "-w", app)
    person.run("config", "brains-in-data-folder", "false")
    assert not person.agent_finds(app, "private")
    assert person.machine.ask("backup", person.home / "all.zip")["brains"] == 0
    assert person.machine.ask("status")["workspaces"] == []
    assert sorted(path.name for path in app.iterdir()) == [".git", "src"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("place", ["renamed", "subfolder", "worktree"])
def test_an_agent_can_pin_nothing_in_what_it_covers(person, way, place):
    app = person.project()
    tree = add_worktree(app, person.path("fix"))
    keep_out(person, app, way)
    folder = {"renamed": person.path("shop"), "subfolder": app / "src", "worktree": tree}[place]
    if place == "renamed":
        rename(app, folder)

    assert "error" in ask_as_agent(folder, "memory_pin", text="private")
    with RootsClient(folder) as client:
        assert "error" in client.call("memory_pin", text="private")
    assert person.stored() == {}


@pytest.mark.parametrize("place", ["renamed", "subfolder", "worktree"])
def test_an_agent_finds_nothing_in_what_a_mute_covers(person, place):
    app = person.project(word="walrus")
    tree = add_worktree(app, person.path("fix"))
    folder = {"renamed": person.path("shop"), "subfolder": app / "src", "worktree": tree}[place]
    if place == "renamed":
        rename(app, folder)
    assert person.agent_finds(folder, "walrus")
    person.run("mute", "-w", folder)
    assert not person.agent_finds(folder, "walrus")
