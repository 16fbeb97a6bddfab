"""Measurements against a real server on loopback. See `docs/hosting/performance.md`."""
