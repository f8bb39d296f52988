"""Install conda packages without conda: conda_install.py CHANNEL FOLDER PACKAGE..."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(channel, folder, *packages):
    records = await solve([channel], packages, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=folder)


asyncio.run(main(*sys.argv[1:]))
