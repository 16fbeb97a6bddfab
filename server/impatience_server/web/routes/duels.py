"""Routes for duels."""

from impatience_protocol.documents import Player, Race
from impatience_protocol.duels import Duels, NewDuel

from ...base.database import transaction
from ...duels.listings import duels_of
from ...duels.news import mark_seen
from ...duels.pairing import ask_for_duel
from ...node import Node
from ...races.creation import read_variant
from ...races.public import describe
from ..routing import Routes

routes = Routes("duels")


@routes.post("/api/duels", statuses=(201,))
async def ask_duel(node: Node, caller: Player, body: NewDuel) -> Race:
    """Race the ghost of another player's waiting run, or else make a run that waits.

    Be ready within 30 s. Until the deal, asking again gives the same race, and the ghost has no `id` or `name`. While a
    run waits, others see zeros and nulls for its figures.
    """
    variant = read_variant(body.variant)
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    node.throttle.admit_work(caller.id)
    async with transaction(node.pool) as connection:
        charging = node.throttle.charging(caller.id)
        race = await ask_for_duel(
            connection, caller, variant, body.rated, node.clock.now(), charging, node.throttle.is_on
        )
    return describe(race, caller.id)


@routes.get("/api/duels")
async def list_duels(node: Node, caller: Player) -> Duels:
    """List up to 100 of the caller's duels, newest first."""
    return Duels(await duels_of(node.pool, caller.id))


@routes.put("/api/duels/{race}/seen")
async def see_duel(node: Node, caller: Player, race_id: str) -> None:
    """Note that the caller has been shown what became of their run."""
    await mark_seen(node.pool, caller.id, race_id)
