"""Measurements against a real server on loopback. See `docs/performance.md`."""
