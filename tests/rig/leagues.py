"""Leagues whose runs are played on a known deal."""

from .events import organise, reaches
from .time_trials import SEED, WIN, finish

DAY_S = 24 * 3600


class League:
    def __init__(self, wire, node, path, organiser, entrants):
        self.wire, self.node, self.path, self.organiser, self.entrants = wire, node, path, organiser, entrants
        self.id = path.rsplit("/", 1)[1]

    @classmethod
    async def start(cls, wire, node, count, entrants=(), **terms):
        usual = {"format": "round_robin", "variant": "klondike-1", "deal": "any", "window_s": 7 * DAY_S}
        league = cls(wire, node, *await organise(wire, node, count, **usual | terms))
        for who in entrants:
            await wire.post(node, f"{league.path}/entrants", who)
            league.entrants.append(who)
        await league.act("start")
        return league

    async def act(self, path, **body):
        return await self.wire.post(self.node, f"{self.path}/{path}", self.organiser, **body)

    async def match(self, condition=lambda match: True, number=0):
        event = await reaches(self.wire, self.node, self.path, lambda event: condition(event["matches"][number]))
        return event["matches"][number]

    async def ask(self, who, match=0, node=None):
        return await self.wire.request(node or self.node, "POST", f"{self.path}/matches/{match}/play", who)

    async def deal(self, who, match=0, node=None, seed=SEED):
        """The first to race a deal gets this seed, and their rival then gets the same from the server."""
        response = await self.ask(who, match, node)
        assert response.status_code == 201, response.text
        race_id = response.json()["id"]
        if seed:
            await self.node.sql(
                """UPDATE races SET seed = $2, wants_deal = false WHERE id = $1
                   AND NOT EXISTS (SELECT FROM races other WHERE other.id <> $1 AND other.seed = races.seed)""",
                race_id,
                seed,
            )
        racer = await self.wire.seat(node or self.node, race_id, who)
        await racer.send("ready")
        racer.start, racer.race = await racer.until("start"), race_id
        return racer

    async def play(self, who, moves=WIN, ending="stop", **where):
        """Returns the run as it ended."""
        racer = await self.deal(who, **where)
        run = await finish(racer, moves, ending)
        await racer.connection.close()
        return run

    async def pass_time(self, seconds):
        await self.node.pass_event_time(self.id, seconds)
