"""The process beside each node that does its thinking: proving deals, playing the house's bots, and coaching.

All of its work is in Postgres, and its claims end with its connection. So on any trouble it just exits, and its node
starts another. Nothing here is public as Python.
"""
