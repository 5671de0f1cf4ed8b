"""A use of every command and every MCP tool, for tests of what none of them may do."""


def every_command(pack_id, pin_id):
    """A use of each command other than `mcp`, as lists of arguments."""
    lines = [
        "sync",
        "status",
        "checkpoint",
        "checkpoints",
        "search 海狸",
        "timeline",
        "report",
        f"read {pack_id}",
        f"expand {pack_id}",
        "sessions",
        f"rename {pack_id} dams",
        f"star {pack_id}",
        f"unstar {pack_id}",
        "pin new",
        "pins",
        f"unpin {pin_id}",
        "mute",
        "unmute",
        "brain list",
        "tree init -y",
        "tree sediment --content dams",
        "tree visualize",
        "issue create x",
        "export --out exported",
        "import exported",
        "backup saved",
        "restore saved -y",
        "forget --text new -y",
        "redact -y",
        "meaning status",
        "meaning remove",
        "doctor",
        "config",
        "connect dsh -y",
        "disconnect dsh -y",
        "sync --watch",
    ]
    return [line.split() for line in lines]


def every_tool_call(pack_id, pin_id):
    """The arguments for each tool other than `memory_use`, which needs the id of a note."""
    return {
        "memory_search": {"query": "beaver"},
        "memory_pin": {"text": "x"},
        "memory_pins": {},
        "memory_unpin": {"id": pin_id},
        "memory_checkpoint": {},
        "memory_sediment": {"content": "y"},
        "memory_timeline": {},
        "memory_report": {},
        "memory_read": {"packageId": pack_id},
        "memory_expand": {"packageId": pack_id},
    }
