"""The Impatience server. Nothing here is public as Python: run it with `impatience serve`."""
