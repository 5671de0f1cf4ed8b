"""The real hosts: the version that is installed, how it is pointed at the scripted model, and how it takes a prompt.

The settings are those of a user who has signed in and trusts their projects, with updates and telemetry off. None of
them concerns MCP or allows a tool: that is left to `connect`.
"""

import sys
from dataclasses import dataclass, field

KEY = "sk-invented-for-a-scripted-model"
MODEL = "scripted"
# In a setting, these stand for the model's address and for the projects' folders.
URL = "<url>"
SHOP = "<shop>"
LEDGER = "<ledger>"
# In an argument, these stand for the name of the session's project, and for a new id.
PROJECT = "<project>"
SESSION = "<session>"


@dataclass(frozen=True, kw_only=True)
class RealHost:
    # As `connect` takes it.
    name: str
    # On npm.
    package: str
    version: str
    # A pattern for the program's path under `node_modules`.
    program: str
    # With the prompt after them, these run one turn of a new session.
    arguments: list[str]
    prompt_on_stdin: bool = False
    # By their path under the home folder: a text, or a value to write as JSON.
    files: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)


CLAUDE_CODE = RealHost(
    name="claude-code",
    package="@anthropic-ai/claude-code",
    version="2.1.358",
    program="@anthropic-ai/claude-code-linux-*/claude",
    arguments=["--print"],
    files={
        ".claude.json": {"hasCompletedOnboarding": True},
        # The automatic mode needs Anthropic's servers.
        ".claude/settings.json": {"permissions": {"defaultMode": "default"}},
    },
    variables={
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # Claude Code defers MCP tools by default, but not when it is given another model address.
        "ENABLE_TOOL_SEARCH": "true",
    },
)

_CODEX_CONFIG = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[model_providers.scripted]
name = "Scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"

[projects."{SHOP}"]
trust_level = "trusted"

[projects."{LEDGER}"]
trust_level = "trusted"
"""

CODEX = RealHost(
    name="codex",
    package="@openai/codex",
    version="0.177.4",
    program=".bin/codex",
    arguments=["exec"],
    files={".codex/config.toml": _CODEX_CONFIG},
    variables={"SCRIPTED_KEY": KEY},
)

GEMINI = RealHost(
    name="gemini",
    package="@google/gemini-cli",
    version="0.72.0",
    program=".bin/gemini",
    arguments=["--prompt"],
    files={
        ".gemini/settings.json": {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        },
        ".gemini/trustedFolders.json": {SHOP: "TRUST_FOLDER", LEDGER: "TRUST_FOLDER"},
    },
    variables={
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": URL,
        # With no model named, Gemini CLI first asks one to choose.
        "GEMINI_MODEL": "gemini-2.5-pro",
    },
)

QWEN = RealHost(
    name="qwen",
    package="@qwen-code/qwen-code",
    version="0.24.4",
    program=".bin/qwen",
    arguments=["--prompt"],
    files={
        ".qwen/settings.json": {
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
        },
    },
    variables={"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": MODEL},
)

KIMI = RealHost(
    name="kimi",
    package="@moonshot-ai/kimi-code",
    version="2.11.1",
    program=".bin/kimi",
    # In this mode Kimi Code approves all tools.
    arguments=["--prompt"],
    variables={
        "KIMI_MODEL_API_KEY": KEY,
        "KIMI_MODEL_BASE_URL": f"{URL}/v1",
        "KIMI_MODEL_NAME": MODEL,
        "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_DISABLE_TELEMETRY": "1",
    },
)

# OpenClaw is built on Pi, and describes a provider in the same way.
_PI_PROVIDER = {
    "api": "openai-completions",
    "apiKey": KEY,
    "baseUrl": f"{URL}/v1",
    "models": [{"id": MODEL, "name": MODEL, "contextWindow": 200_000}],
}

PI = RealHost(
    name="pi",
    package="@earendil-works/pi-coding-agent",
    version="1.11.0",
    program=".bin/pi",
    arguments=["--print"],
    files={
        ".pi/agent/models.json": {"providers": {"local": _PI_PROVIDER}},
        ".pi/agent/settings.json": {"defaultProvider": "local", "defaultModel": MODEL},
    },
    variables={"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
)

OPENCLAW = RealHost(
    name="openclaw",
    package="openclaw",
    version="2026.9.6",
    program=".bin/openclaw",
    # OpenClaw works in the folder of an agent, wherever it is started.
    arguments=["agent", "--local", "--agent", PROJECT, "--session-key", SESSION, "--message"],
    files={
        ".openclaw/openclaw.json": {
            "agents": {
                "ownership": "explicit",
                "defaults": {"model": {"primary": f"local/{MODEL}"}, "skipBootstrap": True},
                "entries": {"shop": {"workspace": SHOP}, "ledger": {"workspace": LEDGER}},
            },
            "models": {"providers": {"local": _PI_PROVIDER}},
            "update": {"checkOnStart": False},
        },
    },
    variables={"OPENCLAW_DISABLE_BONJOUR": "1", "OPENCLAW_NO_AUTO_UPDATE": "1"},
)

_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"apiKey": KEY, "baseURL": f"{URL}/v1"},
    "models": {MODEL: {"limit": {"context": 200_000, "output": 8000}}},
}

OPENCODE = RealHost(
    name="opencode",
    package="opencode-ai",
    version="1.19.5",
    program="opencode-linux-*/bin/opencode",
    arguments=["run", "--pure"],
    # OpenCode puts quotation marks around an argument that has spaces.
    prompt_on_stdin=True,
    files={
        ".config/opencode/opencode.json": {
            "$schema": "https://opencode.ai/config.json",
            "autoupdate": False,
            "model": f"local/{MODEL}",
            "provider": {"local": _OPENCODE_PROVIDER},
        },
    },
    variables={
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    },
)

COPILOT = RealHost(
    name="copilot",
    package="@github/copilot",
    version="1.0.102",
    program="@github/copilot-linux-*/copilot",
    arguments=["--prompt"],
    variables={
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": MODEL,
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_OFFLINE": "true",
    },
)

_CODEBUDDY_MODEL = {
    "id": MODEL,
    "name": MODEL,
    "apiKey": KEY,
    "url": f"{URL}/v1/chat/completions",
    "maxInputTokens": 200_000,
    "supportsToolCall": True,
}

CODEBUDDY = RealHost(
    name="codebuddy",
    package="@tencent-ai/codebuddy-code",
    version="2.192.0",
    program=".bin/codebuddy",
    arguments=["--model", MODEL, "--print"],
    files={".codebuddy/models.json": {"models": [_CODEBUDDY_MODEL]}},
    variables={
        "CODEBUDDY_API_KEY": KEY,
        "CODEBUDDY_BASE_URL": f"{URL}/v1",
        "CODEBUDDY_REMOTE_CONFIG_DISABLED": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_GALILEO": "1",
        "DISABLE_TELEMETRY": "1",
    },
)

_CLINE_PROVIDER = {
    "settings": {"provider": "openai-compatible", "apiKey": KEY, "baseUrl": f"{URL}/v1", "model": MODEL},
    "tokenSource": "manual",
    "updatedAt": "2026-01-01T00:00:00.000Z",
}

CLINE = RealHost(
    name="cline",
    package="cline",
    version="3.0.76",
    program="@cline/cli-linux-*/bin/cline",
    # Cline approves all tools by default, and has no rule for single ones.
    arguments=["--act"],
    files={
        ".cline/data/settings/providers.json": {
            "version": 1,
            "lastUsedProvider": "openai-compatible",
            "providers": {"openai-compatible": _CLINE_PROVIDER},
        },
    },
    variables={"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local", "CLINE_TELEMETRY_DISABLED": "1"},
)

ALL_HOSTS = [CLAUDE_CODE, CODEX, GEMINI, QWEN, KIMI, PI, OPENCLAW, OPENCODE, COPILOT, CODEBUDDY, CLINE]
# All of them would take too long for every run of CI.
DEFAULT_HOSTS = [CLAUDE_CODE, CODEX, GEMINI, QWEN, PI]


def chosen_hosts(names):
    """Return the hosts that the script's arguments stand for."""
    if not names:
        return DEFAULT_HOSTS
    if names == ["all"]:
        return ALL_HOSTS
    by_name = {host.name: host for host in ALL_HOSTS}
    if not set(names) <= set(by_name):
        sys.exit(f'Name some of these hosts, or "all": {", ".join(by_name)}')
    return [by_name[name] for name in names]
