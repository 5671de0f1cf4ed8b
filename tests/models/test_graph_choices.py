"""The graph's choices follow workspaces to new paths."""

from app.models.graph_choices import GraphChoices, after_moves


def test_two_workspaces_can_swap_their_paths():
    choices = GraphChoices(workspaces=["/a", "/b"], hidden={"/a": True}, places={"1:/a": (1, 1), "1:/b": (2, 2)})
    swapped = GraphChoices(workspaces=["/b", "/a"], hidden={"/b": True}, places={"1:/b": (1, 1), "1:/a": (2, 2)})
    assert after_moves(choices, {"/a": "/b", "/b": "/a"}) == swapped


def test_a_path_that_only_starts_alike_stays():
    choices = GraphChoices(places={"2:/app:dsh/s1": (1, 1), "2:/apple:dsh/s2": (2, 2)})
    assert after_moves(choices, {"/app": "/new"}).places == {"2:/new:dsh/s1": (1, 1), "2:/apple:dsh/s2": (2, 2)}


def test_after_a_join_the_workspace_that_stays_has_its_way():
    choices = GraphChoices(
        workspaces=["/old", "/other", "/kept"],
        hidden={"/old": True},
        checked={"/old": {"dsh/s1": False}, "/kept": {"dsh/s2": True}},
        places={"1:/old": (1, 1), "1:/kept": (2, 2), "0:/old": (3, 3)},
    )
    assert after_moves(choices, {"/old": "/kept"}) == GraphChoices(
        workspaces=["/other", "/kept"],
        checked={"/kept": {"dsh/s1": False, "dsh/s2": True}},
        places={"1:/kept": (2, 2), "0:/kept": (3, 3)},
    )
