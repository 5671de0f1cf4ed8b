import pytest

from app.core.system.folders import Folders
from app.models.state import WindowState


@pytest.fixture
def open_state(qapp):
    opened = []

    def open_state():
        opened.append(WindowState(Folders.of_user()))
        return opened[-1]

    yield open_state
    for state in opened:
        state.close()
