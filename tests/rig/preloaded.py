"""What `forked.py` loads once for all its forks."""
# ruff: noqa: F401

import gc
import os
import secrets

import uvicorn.lifespan.off

import impatience_cli.main
import impatience_server.run.serve
from impatience_server.base import database
from impatience_server.run.node_process import prepare_pages

prepare_pages()
# It is the one thing that the server draws at random as it is imported.
os.register_at_fork(after_in_child=lambda: setattr(database, "_PROCESS", secrets.randbits(31)))
# A collection in a fork would copy every page that holds these.
gc.freeze()
