"""The last heartbeat that Postgres acknowledged on this machine. A database that lacks it has gone back in time.

It is kept in a file, so that it outlives the node. A machine that can't keep files does without.
"""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs

from ..base.logs import log


class Beat(NamedTuple):
    node_id: str
    stored_until: datetime


def note_beat(site_id: str, beat: Beat) -> None:
    try:
        path = _path(site_id)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        # Written in place and at one size, so that a kill leaves it whole and the disk isn't waited for.
        with path.open("r+b") as file:
            file.write(msgspec.json.encode(beat).ljust(64))
    except OSError as error:
        _warn_once(error.strerror)


def noted_beat(site_id: str) -> Beat | None:
    try:
        return msgspec.json.decode(_path(site_id).read_bytes(), type=Beat)
    except (OSError, msgspec.DecodeError):
        return None


@cache
def _warn_once(cause: str) -> None:
    log.warning("the heartbeat can't be noted, so a restore may go unnoticed: set XDG_STATE_HOME", cause=cause)


def _path(site_id: str) -> Path:
    return platformdirs.user_state_path("impatience") / f"heartbeat-{site_id}"
