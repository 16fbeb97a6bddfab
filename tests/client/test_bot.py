import asyncio

from impatience_client import Client, RaceStatus
from impatience_client.bot import play_race
from impatience_engine import verify_replay
from impatience_engine.bots import Bot, Level


async def test_a_bot_that_isnt_the_houses_keeps_its_pace_when_the_people_are_done(node, monkeypatch):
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
            await human.stop()
            await asyncio.sleep(0.3)
            assert bot.view == dealt
            playing.cancel()
            await asyncio.wait([playing])
            playing = play_race(bot, 0, Level.EASY)
            race = await asyncio.wait_for(playing, 60)
        assert race.status is RaceStatus.OVER
        assert race.seats[bot.seat].moves >= 24
        verify_replay(await robot.replay(room.id))
