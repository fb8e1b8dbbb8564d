"""Install a version of Python from conda-forge: `python fetch_python.py 3.12 FOLDER`.

install.sh runs this file on its own, with an image's own Python, which may be as old as 3.9.
"""

import asyncio
import sys


async def fetch(version: str, folder: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(
        ["conda-forge"], [f"python {version}.*"], virtual_packages=machine
    )
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
