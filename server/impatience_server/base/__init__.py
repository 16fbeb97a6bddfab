"""What every other package stands on: the database, errors, ids, limits, logs, metrics and settings."""
