"""From hosts' logs to packs."""
