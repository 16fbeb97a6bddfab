"""The bus by itself, on a real Valkey."""

import asyncio

from impatience_server.cluster.bus import ValkeyBus
from tests.rig.wire import PATIENCE_S


async def test_a_bus_stops_at_whatever_step_of_a_send_it_is_told_to(valkey):
    for steps in range(12):
        bus, is_listening = await ValkeyBus.connect(valkey.url), asyncio.Event()
        bus.subscribe("race", lambda _, heard=is_listening: heard.set())
        running = asyncio.create_task(bus.run())
        await asyncio.wait_for(is_listening.wait(), PATIENCE_S)
        bus.unsubscribe("race")
        bus.publish("lobby")
        for _ in range(steps):
            await asyncio.sleep(0)
        running.cancel()
        await asyncio.wait([running], timeout=PATIENCE_S)
        assert running.cancelled(), steps
        await bus.close()
