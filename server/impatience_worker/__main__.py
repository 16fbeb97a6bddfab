"""Runs the worker for the node whose URL is the argument. It exits when stdin closes, as it does if the node dies."""

import asyncio
import os
import sys
import threading

from impatience_server.base.database import OUTAGE, message_of
from impatience_server.base.logs import configure_logs, log
from impatience_server.base.settings import read_settings

from .bots import play_bots
from .coach import analyse_races
from .stock import stock_deals

_NICENESS = 15


async def _work(url: str) -> None:
    settings = read_settings()
    tasks = [
        asyncio.create_task(job)
        for job in (
            stock_deals(settings.database_url, settings.deal_pool),
            play_bots(settings.database_url, url),
            analyse_races(settings.database_url),
        )
    ]
    try:
        await asyncio.gather(*tasks)
    except OUTAGE as error:
        log.warning("the worker has lost the database", cause=message_of(error))
    except Exception:
        log.exception("the worker failed")
    # A thread in the middle of a search would hold up an orderly exit.
    os._exit(1)


def _exit_with_the_node() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


threading.Thread(target=_exit_with_the_node, daemon=True).start()
os.nice(_NICENESS)
configure_logs(read_settings().log_format)
asyncio.run(_work(sys.argv[1]))
