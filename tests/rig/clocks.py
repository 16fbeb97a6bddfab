"""A Postgres whose clock can be set."""

import asyncio
import shutil
import tempfile
from pathlib import Path

import pytest

from impatience_server.run.embedded import postgres
from impatience_server.run.embedded.programs import as_user

from .postgres import running_postgres
from .processes import create_database, impatience, query


@pytest.fixture
def postgres_with_a_clock(tmp_path, faketime, monkeypatch):
    """A Postgres of the test's own, and a function that sets its clock so many seconds away from the true time."""
    with tempfile.TemporaryDirectory() as readable:
        Path(readable).chmod(0o755)
        setting = Path(readable, "offset")
        setting.write_text("+0")

        def set_clock(seconds):
            setting.with_suffix(".new").write_text(f"{seconds:+}")
            setting.with_suffix(".new").replace(setting)

        def with_the_clock(user):
            options = as_user(user)
            options["env"] |= {"LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(setting)}
            options["env"] |= {"FAKETIME_NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1"}
            return options

        # A timeout's signal handler reads the clock, which libfaketime can't do safely, and migrations set many.
        with running_postgres(tmp_path / "postgres") as url:
            database_url = asyncio.run(create_database(url))
            assert impatience("migrate", DATABASE_URL=database_url).returncode == 0
        library = shutil.copy(faketime, readable)
        monkeypatch.setattr(postgres, "as_user", with_the_clock)
        with postgres.private_postgres(tmp_path / "postgres") as url:
            database_url = f"{database_url.partition('?')[0]}?{url.partition('?')[2]}"
            asyncio.run(query(database_url, "UPDATE service SET alive_at = now()"))
            yield database_url, set_clock
