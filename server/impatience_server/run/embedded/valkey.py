"""A Valkey for nodes on one machine. As a script, it runs one on the given socket until its stdin closes."""

import os
import subprocess
import sys
import threading

if __name__ == "__main__":
    program, socket_path = sys.argv[1:]
    flags = ["--port", "0", "--unixsocket", socket_path, "--unixsocketperm", "600", "--save", ""]
    with subprocess.Popen([program, *flags], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, cwd="/") as valkey:

        def stop_with_the_parent() -> None:
            os.read(0, 1)
            valkey.terminate()

        threading.Thread(target=stop_with_the_parent, daemon=True).start()
