"""Moving memory in and out: export, import, backup and restore."""
