"""The settings that an account keeps."""

from tests.rig.wire import PASSWORD, assert_refused

PATH = "/api/me/preferences"


async def test_an_accounts_settings_are_merged_checked_exported_and_erased(wire, node, other_node):
    account = await wire.account(node)

    async def change(at, who=account, **chosen):
        return await wire.request(at, "PATCH", PATH, who, json={"chosen": chosen})

    assert await wire.get(node, PATH, account) == {"chosen": {}}
    await change(node, theme=" Dark ", safe="on", from_a_later_release="yes")
    wanted = {"theme": "dark", "safe": "off", "language": "ru"}
    assert (await change(other_node, safe="off", language="ru")).json() == {"chosen": wanted}
    refused = await change(node, theme="light", stock="<middle>")
    assert_refused(refused, 400, "malformed")
    assert "stock to be one of left, right" in refused.json()["message"]
    assert_refused(await change(node, await wire.guest(node), theme="dark"), 403, "needs_account")
    assert (await wire.get(node, "/api/me/export", account))["preferences"] == wanted
    await wire.post(node, "/api/me/delete", account, password=PASSWORD)
    assert not await node.sql("SELECT FROM preferences WHERE player_id = $1", account["id"])
