"""Whether a later command shows that a failed one passes."""

import pytest

from app.core.recall.work.commands import only_looks, repeats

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
        ("cat notes.txt", "cat notes.txt"),
    ],
)
def test_the_same_work_in_other_words_repeats_it(failed, later):
    assert repeats(later, failed, ERROR)


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest tests/pay", "pytest tests/search"),
        ("pytest tests/pay", "pytest tests/payroll"),
        ("pytest tests/cartography", "pytest tests/cart"),
        ("pytest", "pytest tests/search"),
        ("pytest", "pytest --version"),
        ("pytest", "echo pytest"),
        ("cargo test", "cargo build"),
        ("npm run build", "npm run lint"),
        ("python migrate.py", "python seed.py"),
        ("npm install left-pad", "npm install"),
        ("git push", "git status"),
    ],
)
def test_other_work_does_not(failed, later):
    assert not repeats(later, failed, ERROR)


def test_commands_that_only_look_are_told_apart():
    lines = ["cd app && ls", "git diff | head", "sed -n 1,5p a.py", "sed -i s/a/b/ a.py", "git stash", "pip install x"]
    assert [only_looks(line) for line in lines] == [True, True, True, False, False, False]
