"""Klondike and Vegas. The rules and the variants are in `rules`."""
