"""Leagues: tournaments whose players race each match alone, whenever they like within its window."""
