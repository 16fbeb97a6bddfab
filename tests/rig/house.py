"""Nodes that run the house's bots."""

WITH_A_WORKER = {"IMPATIENCE_WORKER": "on", "IMPATIENCE_DEAL_POOL": "0"}
