"""What `connect` promises, checked on the real hosts.

Only `scripts/test-hosts` runs this, as pytest does not find a file of this name by itself.
"""

import json
import os

import pytest

from app.agent.mcp.tools import TOOLS
from app.core.hosts.mcp_config import ENTRY_NAME
from app.core.system.folders import Folders
from tests.real_hosts.hosts import chosen_hosts
from tests.real_hosts.model import ScriptedModel, Turn
from tests.real_hosts.user import User, start_loopback

HOSTS = chosen_hosts(os.environ.get("MEMORY_CALENDAR_HOSTS", "").split())
# Only these are allowed by `connect`, and without a terminal Gemini CLI leaves out the tools that need approval.
READING_TOOLS = [name for name, tool in TOOLS.items() if tool.effect == "reads"]
# These are words, because a number could turn up by chance in an id or a path.
SHOP_SERVER = "quillfeather"
LEDGER_SERVER = "marrowgate"


@pytest.fixture(params=HOSTS, ids=lambda host: host.name)
def host(request):
    return request.param


@pytest.fixture
def user(host, home):
    start_loopback()
    with ScriptedModel() as model:
        yield User(host, home, model)


def test_a_connected_host_recalls_its_own_project_and_no_other(host, user):
    before = files_of_host(user.home)
    user.memory_calendar("connect", host.name, "--yes")
    connected = {path: content for path, content in files_of_host(user.home).items() if content != before.get(path)}
    assert connected

    in_shop = Turn(prompt=f"Our staging server is called {SHOP_SERVER}.", reply="I have noted the name.")
    user.talk(user.shop, in_shop)
    assert_has_our_tools(in_shop)

    in_ledger = Turn(
        prompt=f"这里的 staging server 叫 {LEDGER_SERVER}。", query="staging server", reply="好的，知道了。"
    )
    user.talk(user.ledger, in_ledger)
    assert_has_our_tools(in_ledger)
    assert "not-found" in in_ledger.search_result
    assert not in_ledger.has_seen(SHOP_SERVER)

    back_in_shop = Turn(prompt="上次那个 staging server 叫什么来着？", query="staging server", reply="找到了。")
    user.talk(user.shop, back_in_shop)
    assert_has_our_tools(back_in_shop)
    assert SHOP_SERVER in back_in_shop.search_result
    assert not back_in_shop.has_seen(LEDGER_SERVER)

    user.memory_calendar("sync")
    assert stored_texts(user, user.shop) == [in_shop.prompt, in_shop.reply, back_in_shop.prompt, back_in_shop.reply]
    assert stored_texts(user, user.ledger) == [in_ledger.prompt, in_ledger.reply]

    rewritten_by_host = [path for path, content in connected.items() if path.read_bytes() != content]
    hosts_versions = {path: json.loads(path.read_bytes()) for path in rewritten_by_host}
    user.memory_calendar("disconnect", host.name, "--yes")
    for path in connected:
        if path in hosts_versions:
            assert_only_ours_is_gone(path, hosts_versions[path])
        else:
            assert (path.read_bytes() if path.exists() else None) == before.get(path)


def assert_has_our_tools(turn):
    missing = [tool for tool in READING_TOOLS if not turn.offered_name(tool)]
    assert not missing, f"The first request has only {turn.first_tools}"


def assert_only_ours_is_gone(path, earlier_settings):
    """Check a file in which the host also keeps its own state, so that it cannot be as it was before."""
    text = path.read_text("utf-8")
    assert f'"{ENTRY_NAME}"' not in text
    hosts_own = {key: value for key, value in earlier_settings.items() if ENTRY_NAME not in json.dumps(value)}
    assert json.loads(text).items() >= hosts_own.items()


def files_of_host(home):
    """Return the content of each file in the home folder that is not ours."""
    folders = Folders.of_user()
    ours = {folders.config, folders.data, folders.cache}
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and ours.isdisjoint(path.parents)}


def stored_texts(user, project):
    return [json.loads(row)["text"] for row in user.memory_calendar("export", project=project).splitlines()]
