"""Faults for a test to cause, and a node's way back from them."""

from contextlib import asynccontextmanager

import asyncpg

from .wire import eventually


async def health(wire, node):
    return (await wire.request(node, "GET", "/healthz")).status_code


async def health_becomes(wire, node, status):
    async def has_it():
        return await health(wire, node) == status

    await eventually(has_it)


@asynccontextmanager
async def database_away(node, postgres_url):
    [(name,)] = await node.sql("SELECT current_database()")
    admin = await asyncpg.connect(postgres_url)
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    await admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", name)
    yield
    await admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    await admin.close()
