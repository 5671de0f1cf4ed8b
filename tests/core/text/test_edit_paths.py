"""The paths of edited files, relative to their workspace."""

import pytest

from app.core.text.edit_paths import relative_edit_path


@pytest.mark.parametrize(
    ("path", "workspace", "expected"),
    [
        ("/srv/shop/pay/hook.py", "/srv/shop", "pay/hook.py"),
        ("/srv/shop/web/../pay/./hook.py", "/srv/shop/", "pay/hook.py"),
        ("pay/hook.py", "/srv/shop", "pay/hook.py"),
        (r".\pay\hook.py", r"C:\Shop", "pay/hook.py"),
        (r"c:\shop\Pay\Hook.py", r"C:\Shop", "Pay/Hook.py"),
        (r"\\?\C:\Shop\hook.py", "C:/Shop", "hook.py"),
        (r"\\nas\code\shop\hook.py", r"\\NAS\code\shop", "hook.py"),
        ("/srv/shop/.claude/worktrees/quiet-otter/pay/hook.py", "/srv/shop", "pay/hook.py"),
        ("/srv/shop-old/hook.py", "/srv/shop", "/srv/shop-old/hook.py"),
        ("/srv/Shop/hook.py", "/srv/shop", "/srv/Shop/hook.py"),
        (r"D:\notes\todo.md", r"C:\Shop", "D:/notes/todo.md"),
    ],
)
def test_a_path_is_relative_only_inside_the_workspace(path, workspace, expected):
    assert relative_edit_path(path, workspace) == expected
    assert relative_edit_path(expected, workspace) == expected


def test_the_innermost_root_counts():
    assert relative_edit_path("/srv/shop/trees/a/hook.py", "/srv/shop", ["/srv/shop/trees/a"]) == "hook.py"


def test_a_relative_path_starts_from_the_working_folder():
    assert relative_edit_path("hook.py", "/srv/shop", cwd="/srv/shop/pay") == "pay/hook.py"
    assert relative_edit_path("../../notes.md", "/srv/shop", cwd="/srv/shop/pay") == "/srv/notes.md"
