"""The person's control over their memory: export, import, forget, backup and repair."""
