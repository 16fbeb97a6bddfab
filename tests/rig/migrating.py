"""A database as an earlier release left it."""

import asyncpg

from impatience_server.base.bundle import bundled


async def migrate_to(url, last_version):
    database = await asyncpg.connect(url)
    async with database.transaction():
        await database.execute("CREATE TABLE migrations (version integer PRIMARY KEY, applied_at timestamptz)")
        for version, file in enumerate(sorted(bundled("sql").glob("*.sql"))[:last_version], 1):
            await database.execute(f"{file.read_text('utf-8')}; INSERT INTO migrations VALUES ({version})")
    await database.close()
