import pytest

from tests.core.callers.calls import client_for_two_workspaces


@pytest.fixture
def client(machine, monkeypatch):
    with client_for_two_workspaces(machine, monkeypatch) as client:
        yield client
