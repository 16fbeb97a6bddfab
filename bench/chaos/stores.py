"""A primary with a synchronous standby, and the harm that can be done to them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Final

from impatience_server.run.embedded.programs import install

from ..replication import Server, postgres_home, two_servers

# Filling a real disk would take a mount, and so root. These triggers raise Postgres's own error for whatever needs
# new room. As on a real one, the heartbeat's updates in place still succeed.
_FILLABLE_DISK: Final = """
CREATE SCHEMA disk;
CREATE TABLE disk.filled ();
GRANT USAGE ON SCHEMA disk TO tenant;
GRANT SELECT ON disk.filled TO tenant;
CREATE FUNCTION disk.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT FROM disk.filled) THEN
        RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
    END IF;
    RETURN NEW;
END $$;
DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
        EXECUTE format('CREATE TRIGGER disk BEFORE INSERT %s ON %I FOR EACH ROW EXECUTE FUNCTION disk.refuse()',
                       CASE WHEN name IN ('seats', 'races') THEN 'OR UPDATE' END, name);
    END LOOP;
END $$
"""


class Stores:
    def __init__(self, primary: Server, standby: Server, clock_file: Path) -> None:
        self.primary, self.standby = primary, standby
        self._clock_file = clock_file
        self._clock_ahead_s = 0
        self.move_clock(0)

    def move_clock(self, by_s: int) -> None:
        """Postgres sees it within a second."""
        self._clock_ahead_s += by_s
        draft = self._clock_file.with_suffix(".new")
        draft.write_text(f"{self._clock_ahead_s:+}\n")
        draft.chmod(0o644)
        draft.replace(self._clock_file)

    async def make_disk_fillable(self) -> None:
        """Once the tables are there."""
        async with self.primary.connection() as connection:
            await connection.execute(_FILLABLE_DISK)

    async def fill_disk(self, seconds: float) -> None:
        await self.primary.sql("INSERT INTO disk.filled DEFAULT VALUES")
        await asyncio.sleep(seconds)
        await self.primary.sql("DELETE FROM disk.filled")

    async def fail_over(self, after_s: float) -> None:
        await self.primary.kill()
        await asyncio.sleep(after_s)
        await self.standby.promote()
        self.primary, self.standby = self.standby, self.primary

    async def make_standby(self) -> None:
        await self.standby.follow(self.primary, is_synchronous=True)


@asynccontextmanager
async def running_stores() -> AsyncIterator[Stores]:
    faketime = next(install("libfaketime", "libfaketime").parent.glob("lib/**/libfaketime.so.1"))
    with postgres_home() as home:
        environment = {"LD_PRELOAD": str(faketime), "FAKETIME_TIMESTAMP_FILE": str(home / "clock")}
        environment |= {"FAKETIME_CACHE_DURATION": "1", "DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
        with two_servers(home, environment) as servers:
            stores = Stores(*servers, home / "clock")
            await stores.primary.create()
            await stores.make_standby()
            yield stores
