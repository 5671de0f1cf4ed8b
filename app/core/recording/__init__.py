"""Recording: finds the hosts' logs, assigns each to a workspace, and stores their messages in packs."""
