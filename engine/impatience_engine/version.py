"""The release. Both distributions read it from here, and it heads CHANGELOG.md."""

__version__ = "0.2.0"
