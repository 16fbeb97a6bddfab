"""Backbone. The rules and the variants are in `rules`."""
