"""Scenarios of accounts, friends, solo games and moderation."""

import random
from typing import Final

from impatience_server.base.ids import new_id

from .filling import VARIANT, account_id
from .site import Site

PASSWORD: Final = "a long password"


async def keep_an_account(site: Site) -> None:
    await site.ask("POST /api/me", None, {})
    guest = await site.guest()
    await site.ask("PUT /api/me/name/language", guest, {"language": "ru"})
    await site.ask("PUT /api/me/name", guest, {"name": "Anna"})
    asked = {"name": f"Anna {new_id()}", "password": PASSWORD}
    account = await site.ask("POST /api/accounts", guest, asked)
    await site.ask("POST /api/logout", account, {})
    account = await site.ask("POST /api/login", await site.guest(), asked)
    code = await site.ask("POST /api/me/recovery-code", account, {"password": PASSWORD})
    account = await site.ask("POST /api/recover", None, asked | code)
    await site.ask("PUT /api/me/password", account, {"old_password": PASSWORD, "new_password": PASSWORD})
    await site.ask("PATCH /api/me/preferences", account, {"chosen": {}})
    await site.ask("DELETE /api/me/push", account)
    bot = await site.ask("POST /api/me/bots", account, {"name": f"Bot {new_id()}"})
    await site.ask("POST /api/me/bots/{player}/tokens", account, {}, player=bot["id"])
    token = (await site.ask("GET /api/me", account, note="a newcomer"))["bots"][0]["tokens"][0]["id"]
    await site.ask("DELETE /api/me/bots/{player}/tokens/{token}", account, player=bot["id"], token=token)
    await site.ask("DELETE /api/me/bot-tokens", account)
    await site.ask("POST /api/me/delete", account, {"password": PASSWORD})


async def follow_and_block(site: Site) -> None:
    stranger = account_id(site.size.accounts - 1)
    for route in ("PUT /api/me/follows", "DELETE /api/me/follows", "PUT /api/me/blocks", "DELETE /api/me/blocks"):
        await site.ask(route + "/{player}", site.regular, player=stranger)


async def play_solo(site: Site) -> None:
    game = {"variant": VARIANT, "won": True, "time_ms": 200_000, "moves": 120, "score": 600, "hints": 0, "undos": 0}
    await site.ask("POST /api/me/solo", site.regular, {"games": [game | {"id": new_id(20)}]})
    await site.ask("POST /api/solo/hint", site.regular, {"variant": VARIANT, "seed": "1", "moves": ["draw"] * 100})


async def moderate(site: Site) -> None:
    moderator, number = site.regular, random.randrange(site.size.accounts // 2, site.size.accounts - 1)
    player = account_id(number)
    await site.ask("POST /api/reports", await site.log_in(number + 1), {"player": player, "note": "Too quick"})
    case = await site.database.fetchval("SELECT max(id)::text FROM cases WHERE player_id = $1", player)
    await site.ask("POST /api/moderation/cases/{case}", moderator, {"act": "dismiss"}, case=case)
    for act in ("ban", "refund"):
        await site.ask("POST /api/moderation/players/{player}", moderator, {"act": act}, note=act, player=player)
    await site.ask("DELETE /api/moderation/bans/{player}", moderator, player=player)
    pardoned = await site.log_in(number)
    memo = (await site.ask("GET /api/me", pardoned, note="a newcomer"))["memos"][0]["id"]
    await site.ask("DELETE /api/me/memos/{memo}", pardoned, memo=memo)
