"""The `impatience` command. Nothing here is public as Python."""
