"""`mcp`, `connect` and `disconnect`."""

import os

import click

from app.cli.context import App


@click.command()
@click.option("-w", "--workspace", "folder", metavar="DIR", help="Answer every call from this workspace.")
@click.pass_obj
def mcp(app: App, folder: str | None) -> None:
    """Serve memory to an agent, over MCP on stdio. Without -w it works out who calls."""
    started = app.memory.clock.now()
    if folder:
        folder = os.path.expanduser(folder)
        folder = os.path.abspath(folder) if os.path.isdir(folder) else app.memory.workspace(folder).path
    from app.agent.server import serve

    serve(app.memory, folder, started)


@click.command()
def connect() -> None:
    """Register the server with a host."""


@click.command()
def disconnect() -> None:
    """Take the server out of a host's settings."""


commands = [mcp, connect, disconnect]
