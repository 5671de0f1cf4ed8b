"""Everything that the window, the command line and the MCP server can do, with a module for each subject.

An operation takes a `Memory` and, where it matters who asks, a `Scope` or another `Requester`. It catches up, checks
what the requester may do, and returns a typed result. The fronts only parse input and show results.
"""
