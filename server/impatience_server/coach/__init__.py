"""Asking the worker where a race was lost."""
