import pytest

from app.core import i18n
from tests.views.driver import Driver
from tests.views.fake_model import FakeStatus, StallingHub


@pytest.fixture
def ui(qtbot, clock):
    """Opens windows on the scratch home, and works them as a person would."""
    driver = Driver(qtbot, clock)
    yield driver
    driver.close()
    i18n.use_language("en")


@pytest.fixture
def store(machine):
    """Three recorded conversations in `main` and one in `other`."""
    machine.talk("ComfyUI 部署在哪个端口？", "ComfyUI 的端口是 8190。", days_ago=40)
    machine.talk("How do we retry failed queue jobs?", "Back off, then move the job to `failed/`.", days_ago=3)
    machine.talk("Why is nginx dropping the websocket?", "The **Upgrade** header is missing.", days_ago=1)
    machine.talk("冰锥的减速是多少？", "冰锥减速 30%。", workspace="other", days_ago=2)
    machine.run("sync")
    return machine


@pytest.fixture
def window(ui, store):
    """On `store`, in the workspace `main`, without the recording process."""
    return ui.open(workspace=store.workspace())


@pytest.fixture
def hub(monkeypatch):
    """A local server in place of the model hub, for the window's worker processes."""
    server = StallingHub()
    for name in ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield server
    server.close()


@pytest.fixture
def model_status(monkeypatch):
    return FakeStatus(monkeypatch)


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.qt_log_ignore("This plugin does not support", extend=True))  # the offscreen platform
