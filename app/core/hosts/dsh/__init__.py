"""DSH, the DeepSeek Harness."""

from app.core.hosts.base import Host, Parser, ToolNames
from app.core.hosts.dsh import files
from app.core.hosts.dsh.caller import SCRIPT_TOOL, DshCallerRule
from app.core.hosts.dsh.mcp import MCP_CONFIG
from app.core.hosts.locations import Location
from app.core.hosts.storage import AppendedLines


def _load_parser() -> type[Parser]:
    from app.core.hosts.dsh.parser import DshParser

    return DshParser


HOST = Host(
    host="dsh",
    label="DSH",
    program="dsh",
    root_location=Location(".dsh", {"DSH_HOME": ""}),
    log_folders=("sessions/*/*",),
    pick_logs=files.pick_logs,
    usual_log=files.USUAL_LOG,
    storages=(AppendedLines(_load_parser),),
    tools=ToolNames(shell=("bash", "pwsh"), edit=("edit", "write", "str_replace_editor"), script=(SCRIPT_TOOL,)),
    cwd_is_workspace=True,
    mcp_config=MCP_CONFIG,
    caller_rule=DshCallerRule(),
    archived_sessions=files.archived_sessions,
    workspace_names=files.workspace_names,
)
