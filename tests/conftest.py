import asyncio
import time

import pytest
from hypothesis import HealthCheck, settings

from impatience_server.run.embedded.programs import install

pytest.register_assert_rewrite("tests.rig")

from .rig.browser import launched_browser, visiting  # noqa: E402
from .rig.clocks import postgres_with_a_clock  # noqa: E402, F401
from .rig.listeners import chat, push  # noqa: E402, F401
from .rig.postgres import running_postgres  # noqa: E402
from .rig.processes import Node, Valkey, create_database  # noqa: E402
from .rig.programs import needed  # noqa: E402
from .rig.selection import pytest_collection_modifyitems  # noqa: E402, F401
from .rig.skipping import pytest_addoption, pytest_runtest_makereport, pytest_terminal_summary  # noqa: E402, F401
from .rig.wire import Wire  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
async def cancel_leftover_tasks():
    """Tests share an event loop, because they share a browser."""
    earlier = asyncio.all_tasks()
    yield
    leftovers = asyncio.all_tasks() - earlier - {asyncio.current_task()}
    for task in leftovers:
        task.cancel()
    await asyncio.gather(*leftovers, return_exceptions=True)


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """Keeps the nodes' heartbeat files out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    with running_postgres(tmp_path_factory.mktemp("postgres")) as url:
        yield url


@pytest.fixture(scope="session")
def shared_nodes(postgres_url, tmp_path_factory):
    valkey, logs = Valkey().start(), tmp_path_factory.mktemp("logs")
    database_url = asyncio.run(create_database(postgres_url))
    nodes = [Node(logs, DATABASE_URL=database_url, REDIS_URL=valkey.url).launch() for _ in range(2)]
    try:
        yield [node.wait_until_up() for node in nodes]
    finally:
        for node in nodes:
            node.stop()
        valkey.kill()


@pytest.fixture
def node(shared_nodes):
    """A node that tests share, and so don't stop."""
    yield shared_nodes[0]
    shared_nodes[0].assert_log_is_clean()


@pytest.fixture
def other_node(shared_nodes):
    """A second node on the same Postgres and Valkey."""
    yield shared_nodes[1]
    shared_nodes[1].assert_log_is_clean()


@pytest.fixture
async def database_url(postgres_url):
    return await create_database(postgres_url)


@pytest.fixture
def valkey():
    valkey = Valkey().start()
    yield valkey
    valkey.kill()


@pytest.fixture
async def own_node(database_url, tmp_path):
    """Makes nodes, not yet started, on a database of this test's own."""
    nodes = []

    def make(*flags, **settings):
        nodes.append(Node(tmp_path, *flags, may_fork=True, **{"DATABASE_URL": database_url} | settings))
        return nodes[-1]

    yield make
    # A node waits for its sockets to answer its close, which they can't while this loop is blocked.
    await asyncio.gather(*(asyncio.to_thread(node.stop) for node in nodes))
    for node in nodes:
        node.assert_log_is_clean()


@pytest.fixture
async def wire():
    wire = Wire()
    yield wire
    await wire.close()


@pytest.fixture(scope="session")
async def shared_browser():
    needed("chromium")
    async with launched_browser() as browser:
        yield browser


@pytest.fixture
def nodes_outlive_pages(request):
    """The home page keeps asking what is on, and would complain of a node that was stopped before it."""
    if "own_node" in request.fixturenames:
        request.getfixturevalue("own_node")


@pytest.fixture
async def chromium(shared_browser, nodes_outlive_pages):
    async with visiting(shared_browser) as chromium:
        yield chromium


@pytest.fixture
def not_near_midnight():
    """The daily deal closes a minute before it, in UTC."""
    if (left_s := 86_400 - time.time() % 86_400) < 100:
        time.sleep(left_s + 1)


@pytest.fixture
def faketime():
    """The library that shifts a process's clock."""
    return str(next(install("libfaketime", "libfaketime").parent.glob("lib/**/libfaketimeMT.so.1")))
