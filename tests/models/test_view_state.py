import pytest
from msgspec import Struct

from app.core.system.folders import Folders


class Section(Struct):
    hidden: list[str] = []


def test_a_section_survives_a_restart(open_state):
    state = open_state()
    state.view.save("graph", Section(["旧版"]))
    state.close()
    assert open_state().view.load("graph", Section) == Section(["旧版"])


@pytest.mark.parametrize("content", ["{torn", '{"sections": {"graph": {"hidden": 3}}}'])
def test_damage_gives_the_defaults(open_state, content):
    Folders.of_user().config.mkdir(parents=True)
    (Folders.of_user().config / "view.json").write_text(content)
    assert open_state().view.load("graph", Section) == Section()
