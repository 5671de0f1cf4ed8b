import pytest

from app.core.recording import routing
from app.core.store.locating import marks
from tests.promises.person import Person


@pytest.fixture
def person(home, monkeypatch):
    return Person(home, monkeypatch)


@pytest.fixture
def no_birth_times(monkeypatch):
    """A file system such as NFS, on which a folder has no identity."""
    for module in (marks, routing):
        monkeypatch.setattr(module, "birth_time_ns", lambda _path, _status: 0)
