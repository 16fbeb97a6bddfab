"""Processes: the serve command, its supervisor, the operator's commands and backups."""
