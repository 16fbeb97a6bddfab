"""Installs a conda-forge package. `programs.install` runs it, with the arguments SPEC PREFIX CACHE."""

import asyncio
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
        sys.exit(str(error))
