"""Installs a conda-forge package. `programs.install` runs it, with the arguments SPEC PREFIX CACHE."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _download(spec: str, prefix: str, cache: str) -> None:
    packages = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, target_prefix=prefix, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_download(*sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # An ordinary exit shuts Python down under rattler's threads, which can crash after a sound install.
    os._exit(0)
