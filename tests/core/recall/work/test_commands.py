"""Whether a later command shows that a failed one passes."""

import pytest

from app.core.recall.work.commands import likeness, only_looks

ERROR = "FAILED tests/pay/test_hook.py::test_retry - assert 1 == 2"


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest tests/pay", "pytest  tests/pay"),
        ("pytest tests/pay -x", "cd app && CI=1 uv run python -m pytest -q tests/pay/ 2>&1 | tail -5"),
        ("pytest tests/pay", "pytest"),
        ("pytest tests/pay/test_hook.py", "pytest tests"),
        ("pytest", "pytest tests/pay/test_hook.py::test_retry"),
        ("npm run test", "npm test"),
        ("npx tsc --noEmit", "./node_modules/.bin/tsc"),
        ("go test ./store", "go test ./..."),
        ("git push", "git pull --rebase && git push"),
        ("npm install left-pad", "npm install left-pad --legacy-peer-deps"),
        ("git push", "git push --set-upstream origin feat"),
        ("git commit -m A", "git add -A && git commit -m B"),
        ("pytest -n 4", "pytest -n 2"),
        ("cat notes.txt", "cat notes.txt"),
    ],
)
def test_the_same_work_in_other_words_repeats_it(failed, later):
    assert likeness(later, failed, ERROR) == "same"


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest tests/pay", "pytest tests/search"),
        ("pytest tests/pay", "pytest tests/payroll"),
        ("pytest tests/cartography", "pytest tests/cart"),
        ("cd api && npm test", "cd web && npm test"),
        ("pytest", "pytest --version"),
        ("pytest", "echo pytest"),
        ("cargo test", "cargo build"),
        ("npm run build", "npm run lint"),
        ("python migrate.py", "python seed.py"),
        ("git push", "git status"),
    ],
)
def test_other_work_does_not(failed, later):
    assert likeness(later, failed, ERROR) == "other"


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest", "pytest tests/search"),
        ("pytest", "pytest --ignore tests/pay/test_hook.py"),
        ("pytest tests/pay", "pytest --deselect tests/pay/test_hook.py::test_retry"),
        ("go test ./...", "go test -run=TestOther ./..."),
        ("npm test --workspace=api", "npm test --workspace=web"),
        ("cargo test", "cargo test --doc"),
        ("npm run build && npm test", "npm test"),
        ("npm install left-pad", "npm install"),
    ],
)
def test_work_that_may_leave_out_what_failed_is_only_related(failed, later):
    assert likeness(later, failed, ERROR) == "related"


def test_a_conflict_is_ended_by_a_commit_or_by_going_on():
    conflict = "CONFLICT (content): Merge conflict in a.py"
    assert likeness("git add a.py && git commit --no-edit", "git merge main", conflict) == "same"
    assert likeness("git rebase --continue", "git rebase main", conflict) == "same"
    assert likeness("git merge --abort", "git merge main", conflict) == "other"


def test_commands_that_only_look_are_told_apart():
    lines = ["cd app && ls", "git diff | head", "sed -n 1,5p a.py", "sed -i s/a/b/ a.py", "git stash", "pip install x"]
    assert [only_looks(line) for line in lines] == [True, True, True, False, False, False]
