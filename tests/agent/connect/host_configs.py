"""Writes hosts' config files for tests, and reads them independently of the product."""

import json
import tomllib

from ruamel.yaml import YAML

from app.agent.connect import connections
from app.core.system.folders import Folders

# Relative to the home folder, by host.
CONFIG_PATHS = {"dsh": ".dsh/cordis.patch.yml", "claude-code": ".claude.json", "codex": ".codex/config.toml"}


def write_config(home, host, text):
    """Return the config's path. If `text` is None, no file is written."""
    path = home / CONFIG_PATHS[host]
    if text is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    return path


def our_entry(home, host):
    """Return our server's settings as the host would read them."""
    text = (home / CONFIG_PATHS[host]).read_text("utf-8-sig")
    if host == "claude-code":
        return json.loads(text)["mcpServers"]["memory-calendar"]
    if host == "codex":
        return tomllib.loads(text)["mcp_servers"]["memory-calendar"]
    rows = YAML(typ="safe").load(text.replace("!!js", ""))
    plugins = [plugin for row in rows for plugin in row.get("insert", ())]
    (ours,) = [plugin for plugin in plugins if plugin["id"] == "memory-calendar"]
    return ours["config"]


def connection_state(host):
    states = {connection.host: connection.state for connection in connections.connections(Folders.of_user())}
    return states[host]
