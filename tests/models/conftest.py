import pytest

from app.models.state import WindowState


@pytest.fixture
def open_state(qapp, machine):
    opened = []

    def open_state():
        opened.append(WindowState(machine.folders, clock=machine.clock))
        return opened[-1]

    yield open_state
    for state in opened:
        state.close()
