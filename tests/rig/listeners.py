"""Stand-ins on loopback for a chat and a push service. A node is given their `host` in IMPATIENCE_OUTBOUND_HOSTS."""

import asyncio
import hmac
import json
import os
import time
import uuid
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import NamedTuple

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from .wire import eventually


class Heard(NamedTuple):
    at: float
    path: str
    headers: dict
    body: bytes


class Listener:
    """Takes every post, except that each of `answers` answers one: as (status, headers, body), or None for silence."""

    async def __aenter__(self):
        self.heard, self.taken, self.answers, self._writers = [], [], [], []
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.host = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.secret = uuid.uuid4().hex
        self.url = f"http://{self.host}/hook/{self.secret}"
        return self

    async def __aexit__(self, *error):
        self._server.close()
        for writer in self._writers:
            writer.close()

    async def _serve(self, reader, writer):
        self._writers.append(writer)
        try:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
        except (asyncio.IncompleteReadError, ConnectionError):
            return
        self.heard.append(Heard(time.monotonic(), first.split()[1], headers, body))
        if not self.answers:
            self.taken.append(self.heard[-1])
        if answer := self.answers.pop(0) if self.answers else (201, {}, ""):
            status, extra, text = answer
            head = "".join(f"{name}: {value}\r\n" for name, value in extra.items())
            writer.write(f"HTTP/1.1 {status} X\r\n{head}connection: close\r\n\r\n{text}".encode())
            writer.close()


class Chat(Listener):
    @property
    def posts(self):
        """Those that it took, each checked against what Discord, Telegram and Slack need."""
        posts = [json.loads(each.body) for each in self.taken]
        for each, post in zip(self.taken, posts, strict=True):
            assert each.headers["content-type"] == "application/json"
            assert post["content"] == post["text"]
            assert 0 < len(post["text"].encode("utf-16-le")) // 2 <= 2000
            assert post["allowed_mentions"] == {"parse": []}
        return posts

    @property
    def lines(self):
        return [line for post in self.posts for line in post["text"].split("\n")]

    def items(self, kind):
        return [item for post in self.posts if post["event"]["kind"] == kind for item in post["event"]["items"]]

    async def until(self, **event):
        """Returns the first post whose `event` has these fields."""

        async def probe():
            return next((post for post in self.posts if event.items() <= post["event"].items()), None)

        return await eventually(probe)


class PushService(Listener):
    """It also holds the browsers' keys. It reads RFC 8291 and RFC 8292 without the server's libraries for them."""

    def __init__(self):
        self._browsers = {}
        self.server_key = None

    def subscription(self):
        path, key, secret = f"/push/{uuid.uuid4().hex}", ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._browsers[path] = key, secret
        keys = {"p256dh": _encoded(_point(key)), "auth": _encoded(secret)}
        return {"endpoint": f"http://{self.host}{path}", "expirationTime": None, "keys": keys}

    async def subscribe(self, wire, node, who):
        """Returns the endpoint, which each push to it has as `to`."""
        self.server_key, subscription = (await wire.get(node, "/api/push"))["key"], self.subscription()
        response = await wire.request(node, "PUT", "/api/me/push", who, json=subscription)
        assert response.status_code == 200, response.text
        return subscription["endpoint"]

    async def stand_in(self, context):
        """Gives a browser's later pages a subscription here, so that Chromium doesn't ask its maker for one."""
        subscription = self.subscription()

        def subscribed(key):
            self.server_key = key

        await context.grant_permissions(["notifications"])
        await context.expose_function("subscribedWith", subscribed)
        await context.add_init_script(_PUSH_MANAGER.replace("SUBSCRIPTION", json.dumps(subscription)))
        return subscription["endpoint"]

    @property
    def pushes(self):
        return [self._read(each) for each in self.taken]

    async def until(self, **fields):
        """Returns the first push that has these fields."""

        async def probe():
            return next((push for push in self.pushes if fields.items() <= push.items()), None)

        return await eventually(probe)

    def _read(self, heard):
        self._check_signature(heard.headers["authorization"])
        assert heard.headers["content-encoding"] == "aes128gcm"
        assert len(heard.body) <= 4096
        key, secret = self._browsers[heard.path]
        salt, sender, sealed = heard.body[:16], heard.body[21:86], heard.body[86:]
        shared = key.exchange(ec.ECDH(), _public_key(sender))
        material = _derive(secret, shared, b"WebPush: info\0" + _point(key) + sender)
        cipher = AESGCM(_derive(salt, material, b"Content-Encoding: aes128gcm\0")[:16])
        padded = cipher.decrypt(_derive(salt, material, b"Content-Encoding: nonce\0")[:12], sealed, None).rstrip(b"\0")
        assert padded.endswith(b"\2")
        return json.loads(padded[:-1]) | {"to": f"http://{self.host}{heard.path}", "ttl": int(heard.headers["ttl"])}

    def _check_signature(self, authorization):
        token, key = authorization.removeprefix("vapid t=").split(", k=")
        assert key == self.server_key
        signed, _, signature = token.rpartition(".")
        r, s = (int.from_bytes(half) for half in (_decoded(signature)[:32], _decoded(signature)[32:]))
        _public_key(_decoded(key)).verify(encode_dss_signature(r, s), signed.encode(), ec.ECDSA(SHA256()))
        header, claims = (json.loads(_decoded(part)) for part in signed.split("."))
        assert (header["alg"], claims["aud"]) == ("ES256", f"http://{self.host}")
        assert time.time() < claims["exp"] <= time.time() + 24 * 3600
        assert claims["sub"].startswith("https://")


_PUSH_MANAGER = """{
  const made = { toJSON: () => (SUBSCRIPTION), unsubscribe: async () => localStorage.removeItem("subscribed") };
  PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? made : null);
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
    await subscribedWith(applicationServerKey);
    localStorage.subscribed = "yes";
    return made;
  };
}"""


def _derive(salt, material, info):
    return hmac.digest(hmac.digest(salt, material, "sha256"), info + b"\1", "sha256")


def _point(key):
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def _encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text):
    return urlsafe_b64decode(text + "==")


@pytest.fixture
async def chat():
    async with Chat() as listener:
        yield listener


@pytest.fixture
async def push():
    async with PushService() as service:
        yield service
