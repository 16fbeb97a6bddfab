"""Stopping a command that has tidying up to do."""

import asyncio
import signal


def interrupt_once() -> None:
    """Cancel this task at the first stop signal. Later ones do nothing, so they can't cut the tidying short."""
    task = asyncio.current_task()
    assert task
    is_interrupted = False

    def interrupt() -> None:
        nonlocal is_interrupted
        if not is_interrupted:
            is_interrupted = True
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup SIGHUP is ignored, and must stay so.
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, interrupt)
