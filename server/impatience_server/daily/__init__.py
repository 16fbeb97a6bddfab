"""The daily deal, and its board."""
