"""Another import path for `app.core.hosts.dsh.writer`."""

from app.core.hosts.dsh.writer import DshWriter

__all__ = ["DshWriter"]
