"""The packages in package.json, and a Node.js to run them. As a script, it prints where that is."""

import os
import shutil
import subprocess
from pathlib import Path

from impatience_server.base.logs import configure_logs
from impatience_server.run.embedded.programs import install, locked

ROOT = Path(__file__).parents[2]


def install_node_tools():
    npm = shutil.which("npm")
    programs = Path(npm).parent if npm else install("nodejs", "nodejs")
    wanted, installed = ROOT / "package-lock.json", ROOT / "node_modules" / ".installed"
    with locked(ROOT / "package.json"):
        if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
            path = f"{programs}{os.pathsep}{os.environ['PATH']}"
            command = [programs / "npm", "ci", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run(command, cwd=ROOT, env=os.environ | {"PATH": path}, stdout=subprocess.DEVNULL, check=True)
            shutil.copy(wanted, installed)
    return programs


if __name__ == "__main__":
    configure_logs()
    print(install_node_tools())
