import asyncio

from impatience_client import Client, RaceStatus
from impatience_client.bot import play_race
from impatience_engine import verify_replay
from impatience_engine.bots import Bot, Level


async def test_a_bot_keeps_a_persons_pace_only_while_a_person_is_racing(node, monkeypatch):
    thinking = asyncio.Event()
    monkeypatch.setattr(Bot, "pause_s", lambda *_: thinking.set() or 600)
    async with Client(node.url) as person, Client(node.url) as robot:
        await person.become_guest()
        await robot.become_guest(bot=True)
        room = await person.create_race("vegas", countdown_s=0, seed="pace")
        async with person.join(room.id) as human, robot.join(room.id) as bot:
            playing = asyncio.create_task(play_race(bot, None, Level.EASY))
            await human.ready()
            await thinking.wait()
            dealt = bot.view
            await asyncio.sleep(0.3)
            assert bot.view == dealt
            await human.stop()
            race = await asyncio.wait_for(playing, 60)
        assert race.status is RaceStatus.OVER
        assert race.seats[bot.seat].moves >= 24
        verify_replay(await robot.replay(room.id))
