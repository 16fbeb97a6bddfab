"""The URLs that providers give out, and what stands behind them."""

import asyncio
import gc
import socket
import ssl
import subprocess
import time
import uuid
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_server.base.connecting import connector_for
from impatience_server.base.database import open_pool
from impatience_server.base.database_url import read_database_url, resolve
from impatience_server.base.errors import CannotStart
from impatience_server.base.urls import split_url
from impatience_server.cluster.bus import ValkeyBus
from impatience_server.run.embedded.programs import find_valkey
from tests.rig.faults import health_becomes
from tests.rig.link import link_to
from tests.rig.processes import assert_one_line, create_database, free_port, impatience, query
from tests.rig.provider import PASSWORD, make_certificate, pgbouncer, scratch_directory, tcp_postgres
from tests.rig.wire import eventually


@pytest.fixture(scope="module")
def provider():
    with scratch_directory() as home:
        roots = {"root": make_certificate(home, "server"), "other_root": make_certificate(home, "other")}
        with tcp_postgres(home) as port:
            asyncio.run(query(url_of(f"127.0.0.1:{port}"), "CREATE ROLE trusted LOGIN"))
            asyncio.run(query(url_of(f"127.0.0.1:{port}"), f"CREATE ROLE tenant LOGIN PASSWORD '{PASSWORD}'"))
            yield SimpleNamespace(home=home, port=port, host=f"localhost:{port}", **roots)


def url_of(hosts, database="postgres", keys=""):
    """Nodes get what a provider gives: an ordinary role that owns a database."""
    return f"postgresql://{'owner' if database == 'postgres' else 'tenant'}:{PASSWORD}@{hosts}/{database}?{keys}"


async def new_database(provider):
    await query(url_of(provider.host), f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex}')} OWNER tenant")
    return name


async def why_not(url):
    with pytest.raises(CannotStart) as raised:
        await (ValkeyBus.connect(url) if url.startswith(("redis", "valkey")) else open_pool(url, 1))
    assert "hunter" not in str(raised.value)
    assert "ter2" not in str(raised.value)
    return str(raised.value)


async def plays(wire, node):
    _, racer = await wire.race(node)
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")
    return racer


async def stocks_deals(node, database_url):
    await eventually(lambda: query(database_url, "SELECT FROM deals"))
    assert "the worker" not in node.log


async def test_a_providers_url_serves_the_node_the_worker_and_the_commands(wire, own_node, provider, tmp_path):
    keys = (
        "sslrootcert=system&channel_binding=require&connect_timeout=10&keepalives=1&keepalives_idle=30"
        "&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000&application_name=cards&gssencmode=disable"
        "&options=-c%20work_mem%3D5MB&target_session_attrs=read-write&load_balance_hosts=disable&sslpassword=unused"
    )
    used, empty = await new_database(provider), await new_database(provider)
    hosts, trust = f"127.0.0.1:{free_port()},{provider.host}", {"SSL_CERT_FILE": str(provider.root)}
    node = own_node(DATABASE_URL=url_of(hosts, used, keys), IMPATIENCE_WORKER="on", **trust).start()
    await plays(wire, node)
    await stocks_deals(node, url_of(provider.host, used))
    sessions = (
        "SELECT DISTINCT application_name, ssl FROM pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE datname = $1"
    )
    assert [tuple(row) for row in await query(url_of(provider.host), sessions, used)] == [("cards", True)]
    node.stop()

    for command, database in (("backup", used), ("restore", empty)):
        done = impatience(command, tmp_path / "backup", DATABASE_URL=url_of(hosts, database, keys), **trust)
        assert done.returncode == 0, done.stderr
    assert await query(url_of(provider.host, empty), "SELECT FROM races")
    assert_one_line(impatience("serve", "--port", 0, DATABASE_URL=url_of(hosts, used, keys)), "certificate")


@pytest.mark.parametrize(
    "keys",
    [
        "sslmode=require&channel_binding=require",
        "SSLMode=Verify-Full&sslrootcert={root}&channel_binding=prefer",
        "sslmode=verify-ca&sslrootcert={root}&channel_binding=require&ssl_min_protocol_version=TLSv1.3",
    ],
)
async def test_the_keys_take_effect(provider, keys):
    keys = keys.format(root=provider.root) + "&options=-c%20work_mem%3D5MB&keepalives_count=4"
    pool = await open_pool(url_of(provider.host, keys=keys), 1)
    async with pool.acquire() as connection:
        assert await connection.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        assert await connection.fetchval("SHOW work_mem") == "5MB"
        tcp = connection._transport.get_extra_info("socket")
        assert tcp.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT) == 4
    await pool.close()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (url_of("localhost:{port}", keys="sslrootcert=system"), "certificate was not accepted"),
        (url_of("localhost:{port}", keys="sslmode=require&sslrootcert={other_root}"), "certificate was not accepted"),
        (url_of("localhost:{port}", keys="channel_binding=require&sslrootcert={other_root}"), "certificate was not"),
        (url_of("localhost:{port}", keys="sslrootcert={other_root}"), "certificate was not accepted"),
        (url_of("localhost:{port}", keys="sslmode=verify-ca&channel_binding=require"), "root certificate"),
        (url_of("localhost:{port}", keys="ssl_min_protocol_version=TLSv9"), "TLSv9"),
        (url_of("localhost:{port}", keys="sslnegotiation=soon"), "sslnegotiation"),
        (url_of("127.0.0.1:{port}", keys="sslmode=verify-full&sslrootcert={root}"), "mismatch"),
        (url_of("localhost:{port}", keys="sslmode=verify-full&sslrootcert=/nowhere"), "sslrootcert is '/nowhere'"),
        (url_of("localhost:{port}", keys="sslmode=require&sslrootcert=system"), "needs sslmode=verify-full"),
        (url_of("localhost:{port}", keys="sslmode=disable&channel_binding=require"), "needs TLS"),
        (url_of("localhost:{port}", keys="sslmode=sometimes"), "sslmode can't be 'sometimes'"),
        (url_of("localhost:{port}", keys="gssencmode=require"), "gssencmode can't be"),
        (url_of("localhost:{port}", keys="target_session_attrs=standby"), "target_session_attrs can't be"),
        (url_of("localhost:{port}", keys="connect_timeout=soon"), "connect_timeout can't be"),
        (url_of("localhost:{port}", keys="require_auth=gss"), "'require_auth'"),
        (url_of("localhost:{port}", keys="pgbouncer=true"), "'pgbouncer'"),
        (url_of("localhost:{port}", keys="hostaddr=127.0.0.1"), "both a host and a hostaddr"),
        (url_of("localhost:{port}", "absent"), '"absent" does not exist'),
        ("postgresql://owner:hunter22@localhost:{port}/postgres?channel_binding=require", "authentication failed"),
        ("postgresql://trusted:hunter2@localhost:{port}/postgres?channel_binding=require", "doesn't offer"),
        *((f"postgresql://owner:hun{mark}ter2@localhost:{{port}}/postgres", "malformed") for mark in "/?#"),
        ("postgresql://owner:hun:ter2/postgres", "malformed"),
        ("postgresql://owner:12?ter2=x@localhost:{port}/postgres", "malformed"),
        ("postgresql://localhost:{port}/postgres?password=hun&ter2", "malformed"),
        ("redis://:hunter2@127.0.0.1:{port}?colour=red", "'colour'"),
        ("redis://:hunter2@127.0.0.1:{port}?ssl_cert_reqs=required", "'ssl_cert_reqs'"),
        ("redis://:hunter2@127.0.0.1:{port}?socket_timeout=soon", "socket_timeout"),
        ("redis://:hun/ter2@127.0.0.1:{port}", "malformed"),
        ("redis://:hunter2@127.0.0.1:{port}?ssl=true", "'ssl'"),
        ("redis://127.0.0.1:{port}?password=hun&ter2=x", "malformed"),
        ("redis://default:hunter2", "malformed"),
    ],
)
async def test_a_url_that_cannot_work_gets_its_true_cause(provider, url, cause):
    assert cause in await why_not(url.format(**vars(provider)))


async def test_a_connection_given_up_at_any_step_logs_no_error(provider, caplog):
    connector = connector_for(url_of(f"127.0.0.1:{provider.port}"))
    # Futures that earlier tests abandoned are reported when they are collected.
    gc.collect()
    caplog.clear()
    for steps in range(20):
        connecting = asyncio.create_task(connector.connect("test", {}, 5))
        for _ in range(steps):
            await asyncio.sleep(0)
        connecting.cancel()
        with suppress(asyncio.CancelledError):
            (await connecting).terminate()
    await asyncio.sleep(0.1)
    gc.collect()
    assert caplog.messages == []


async def test_a_hostaddr_stands_in_for_the_host(provider):
    pool = await open_pool(url_of("", keys=f"hostaddr=127.0.0.1&port={provider.port}"), 1)
    assert await pool.fetchval("SELECT inet_server_port()") == provider.port
    await pool.close()


async def test_a_demand_for_security_in_the_environment_or_a_service_counts(provider, monkeypatch, tmp_path):
    url = f"postgresql://trusted:hunter2@{provider.host}/postgres"
    (tmp_path / "services").write_text("[cards]\nchannel_binding=require\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    assert "doesn't offer" in await why_not(f"{url}?service=cards")
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert "doesn't offer" in await why_not(url)


async def test_channel_binding_notices_a_proxy_with_another_certificate(provider):
    presented, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=provider.root)
    presented.load_cert_chain(provider.home / "other.crt", provider.home / "other.key")
    ends_tls = False

    async def carry(reader, writer):
        try:
            while data := await reader.read(65536):
                writer.write(data)
        finally:
            writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", provider.port)
        if ends_tls:
            far_writer.write(await reader.readexactly(8))
            answer = await far_reader.readexactly(1)
            await far_writer.start_tls(trusting, server_hostname="localhost")
            writer.write(answer)
            await asyncio.gather(writer.start_tls(presented), return_exceptions=True)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer), return_exceptions=True)

    proxy = await asyncio.start_server(relay, "127.0.0.1", 0)
    url = url_of(f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}", keys="sslmode=require&channel_binding=require")
    pool = await open_pool(url, 1)
    ends_tls = True
    with pytest.raises(ConnectionError, match="certificate was not accepted"):
        await pool.execute("SELECT")
    assert "channel binding check failed" in await why_not(url)
    proxy.close()


@pytest.mark.parametrize(
    "url",
    [
        "postgres://me:p@ss@a:1,[::1]:2,%2Frun%2Fpg/cards",
        "postgres:///cards?host=a,::1,/run/pg&port=1,2,",
        "postgres://a:1,[::1],%2Frun%2Fpg:5432/cards?port=2",
        "postgres://a,[::1],%2Frun%2Fpg/cards?port=1,2,5432",
    ],
)
def test_hosts_are_listed_in_any_of_libpqs_ways(url):
    assert resolve(read_database_url(url))[0] == [("a", 1), ("::1", 2), ("/run/pg", 5432)]


@given(st.text("@:/?#&=%[],+ 1", max_size=5), st.sampled_from(["postgres", "redis"]), st.booleans())
@settings(max_examples=400)
def test_no_message_shows_a_password_whatever_its_punctuation(marks, scheme, is_in_query):
    password = f"hun{marks}ter2"
    url = f"{scheme}://" + (f"/nowhere?password={password}" if is_in_query else f"me:{password}@/nowhere")
    url = url.replace("redis:", "unix:")
    try:
        read = resolve(read_database_url(url))[0] if scheme == "postgres" else split_url("URL", url, ["password"])[1:3]
    except CannotStart as error:
        read = error
    assert "hun" not in str(read)
    assert "ter2" not in str(read)


async def test_a_password_file_serves_channel_binding(provider, tmp_path):
    (passwords := tmp_path / "passwords").write_text(f"localhost:{provider.port}:*:owner:{PASSWORD}")
    passwords.chmod(0o600)
    pool = await open_pool(f"postgres://owner@{provider.host}/postgres?passfile={passwords}&channel_binding=require", 1)
    assert await pool.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    await pool.close()


async def test_every_documented_key_of_a_valkey_is_taken(valkey):
    keys = (
        "db=1&username=default&password=a%40b&client_name=cards&protocol=3&max_connections=9&health_check_interval=5"
        "&socket_timeout=9&socket_connect_timeout=9&socket_read_size=9000&retry_on_timeout=true&socket_keepalive=true"
    )
    await (await ValkeyBus.connect(f"{valkey.url.replace('redis', 'valkey')}?{keys}")).close()


async def test_valkey_over_tls_is_verified(provider):
    port = free_port()
    files = ["--tls-cert-file", provider.home / "server.crt", "--tls-key-file", provider.home / "server.key"]
    command = [find_valkey(), "--port", "0", "--tls-port", str(port), "--bind", "127.0.0.1", "--save", "", *files]
    with subprocess.Popen(
        [*command, "--tls-auth-clients", "no", "--requirepass", "hunter2@"], stdout=subprocess.PIPE
    ) as valkey:
        try:
            assert any(b"Ready to accept" in line for line in valkey.stdout)
            url = f"valkeys://:hunter2%40@localhost:{port}/0"
            assert "certificate verify failed" in await why_not(url)
            await (await ValkeyBus.connect(f"{url}?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={provider.root}")).close()
        finally:
            valkey.kill()


async def test_only_a_writable_server_is_used(wire, own_node, provider):
    database = await new_database(provider)
    with tcp_postgres(provider.home, standby_of=provider.port) as standby:
        for command in (["serve", "--port", 0], ["rebuild-ratings"]):
            assert_one_line(impatience(*command, DATABASE_URL=url_of(f"localhost:{standby}", database)), "standby")
        address = SimpleNamespace(port=provider.port)
        async with link_to(address) as link:
            url = url_of(f"localhost:{standby},127.0.0.1:{link.port}", database)
            node = await asyncio.to_thread(own_node(DATABASE_URL=url).start)
            racer = await plays(wire, node)

            address.port = standby
            link.cut()
            await racer.assert_closed(1012, "unavailable")
            assert (await wire.request(node, "GET", "/healthz")).status_code == 503
            address.port = provider.port
            await health_becomes(wire, node, 200)
            await plays(wire, node)
            sessions = "SELECT FROM pg_stat_activity WHERE datname = $1"
            assert not await query(url_of(f"localhost:{standby}"), sessions, database)
            await asyncio.to_thread(node.stop)


async def test_a_server_that_turns_read_only_is_left_by_the_node_and_the_worker(wire, own_node, provider):
    database = await new_database(provider)
    own_node(DATABASE_URL=url_of(provider.host, database)).start().stop()
    with tcp_postgres(provider.home, standby_of=provider.port) as first:
        old = url_of(f"localhost:{first}")
        await query(old, "SELECT pg_promote()")
        url = url_of(f"localhost:{first},{provider.host}", database)
        node = own_node(DATABASE_URL=url, IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0").start()

        async def workers_on(server):
            sessions = "SELECT FROM pg_stat_activity WHERE datname = $1 AND application_name = 'impatience worker'"
            return len(await query(server, sessions, database)) >= 3

        await eventually(lambda: workers_on(old))
        racer = await plays(wire, node)
        await query(old, "ALTER SYSTEM SET default_transaction_read_only = on")
        await query(old, "SELECT pg_reload_conf()")
        await racer.assert_closed(1012, "unavailable")
        await health_becomes(wire, node, 200)
        await plays(wire, node)
        await eventually(lambda: workers_on(url_of(provider.host)))
        left = "SELECT WHERE NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = $1)"
        await eventually(lambda: query(old, left, database))
        node.stop()


async def test_a_first_host_that_falls_silent_is_passed_over(wire, own_node, provider):
    async with link_to(provider) as link:
        url = url_of(f"127.0.0.1:{link.port},{provider.host}", await new_database(provider), "connect_timeout=30")
        node = await asyncio.to_thread(own_node(DATABASE_URL=url).start)
        racer = await plays(wire, node)
        link.flowing.clear()
        began = time.monotonic()
        await racer.assert_closed(1012, "unavailable")
        await health_becomes(wire, node, 200)
        await plays(wire, node)
        assert time.monotonic() - began < 10
        await asyncio.to_thread(node.stop)


async def test_pgbouncer_works_in_session_mode(wire, own_node, postgres_url, database_url, tmp_path):
    with pgbouncer(database_url, "session") as url:
        node = own_node(DATABASE_URL=url, IMPATIENCE_WORKER="on").start()
        await plays(wire, node)
        await stocks_deals(node, database_url)
        node.stop()
        assert impatience("backup", tmp_path / "backup", DATABASE_URL=url).returncode == 0
    with pgbouncer(empty := await create_database(postgres_url), "session") as url:
        assert impatience("restore", tmp_path / "backup", DATABASE_URL=url).returncode == 0
    assert await query(empty, "SELECT FROM races")


@pytest.mark.parametrize("mode", ["transaction", "statement", "transaction\nserver_round_robin = 1\nmin_pool_size = 2"])
def test_pgbouncer_is_refused_in_other_modes(database_url, mode):
    with pgbouncer(database_url, mode) as url:
        assert_one_line(impatience("serve", "--port", 0, DATABASE_URL=url), "pool_mode = session")
