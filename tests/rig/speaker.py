"""A sound card that plays to nobody. Firefox starts no sound without one."""

import os
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .programs import needed, running


@contextmanager
def running_speaker():
    """Yields the environment of a program that plays to it."""
    # A socket's path must be short.
    with TemporaryDirectory() as home:
        socket = Path(home) / "socket"
        modules = ("module-null-sink", f"module-native-protocol-unix auth-anonymous=1 socket={socket}")
        command = [needed("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        with running(command, env={"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home}) as server:
            while not socket.exists():
                assert server.poll() is None, "PulseAudio didn't start"
                time.sleep(0.05)
            yield {"PULSE_SERVER": f"unix:{socket}"}
