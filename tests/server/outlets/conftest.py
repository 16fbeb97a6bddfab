import asyncio

import pytest

from tests.rig.listeners import Chat, PushService
from tests.rig.processes import Node, create_database


@pytest.fixture(scope="package")
async def site(postgres_url, tmp_path_factory):
    """Two nodes with no bus between them, and the listeners that they may post to."""
    database_url, logs = await create_database(postgres_url), tmp_path_factory.mktemp("logs")
    async with Chat() as chat, PushService() as push:
        settings = {"DATABASE_URL": database_url, "IMPATIENCE_OUTBOUND_HOSTS": f"{chat.host}, {push.host}"}
        nodes = [Node(logs, may_fork=True, **settings).start() for _ in range(2)]
        yield nodes, chat, push
        await asyncio.gather(*(asyncio.to_thread(node.stop) for node in nodes))


@pytest.fixture
async def nodes(site):
    nodes, *listeners = site
    await nodes[0].sql("DELETE FROM outlets")
    for each in listeners:
        each.heard, each.taken, each.answers = [], [], []
    yield nodes
    for node in nodes:
        node.assert_log_is_clean()
        assert all(each.secret not in node.log for each in listeners)


@pytest.fixture
def node(nodes):
    return nodes[0]


@pytest.fixture
def chat(site, nodes):
    return site[1]


@pytest.fixture
def push(site, nodes):
    return site[2]
