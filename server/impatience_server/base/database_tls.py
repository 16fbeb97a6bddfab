"""The two kinds of TLS that libpq has and asyncpg lacks: `sslrootcert=system` and `channel_binding=require`.

For the second, a login of our own with SCRAM-SHA-256-PLUS shows that a certificate belongs to a server that knows
the password. asyncpg is then allowed to accept that certificate alone.
"""

import asyncio
import getpass
import ssl
import struct
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Final

from scramp import ScramClient, ScramException

from .database_url import Host

_TLS_REQUEST: Final = struct.pack("!ii", 8, 80877103)
_PROTOCOL_3: Final = struct.pack("!i", 3 << 16)
_MECHANISM: Final = "SCRAM-SHA-256-PLUS"
_SASL, _SASL_CONTINUE, _SASL_FINAL = 10, 11, 12
_LONGEST_MESSAGE: Final = 10_000
_IGNORE_DATES: Final = 0x200000
"""OpenSSL's X509_V_FLAG_NO_CHECK_TIME. The first login has checked them, if `sslmode` asks for that."""


def tls_context(options: Mapping[str, str]) -> ssl.SSLContext:
    """Requires TLS, and checks as much of the server's certificate as the options ask for."""
    context = _client_context(options)
    roots = options.get("sslrootcert") or _usual_file("root.crt")
    context.check_hostname = options.get("sslmode") == "verify-full"
    if roots == "system":
        context.load_default_certs()
    elif roots:
        context.load_verify_locations(roots)
    elif not options.get("sslmode", "").startswith("verify"):
        context.verify_mode = ssl.CERT_NONE
    if revoked := options.get("sslcrl") or _usual_file("root.crl"):
        context.load_verify_locations(revoked)
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    return context


async def bound_context(host: Host, options: Mapping[str, str]) -> ssl.SSLContext:
    """Accepts only the certificate that this host has just proved to be its own."""
    if not host.name or host.name.startswith("/"):
        raise ConnectionError("channel_binding=require needs TLS, which a local socket doesn't have")
    if "password" not in options:
        raise ConnectionError("channel_binding=require needs a password in the URL, its service or PGPASSWORD")
    reader, writer = await asyncio.open_connection(host.name, host.port)
    with closing(writer):
        try:
            writer.write(_TLS_REQUEST)
            # Bytes that followed the answer would later pass for encrypted ones.
            if await reader.read(2) != b"S":
                raise ConnectionError("channel_binding=require needs TLS, which the server doesn't offer")
            await writer.start_tls(tls_context(options), server_hostname=host.name)
            certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
            await _log_in(reader, writer, options)
        except (ScramException, EOFError, ValueError) as error:
            if isinstance(error, ssl.SSLError):
                raise
            raise ConnectionError(f"channel binding failed: {error}") from None
    context = _client_context(options)
    context.check_hostname = False
    context.load_verify_locations(cadata=certificate)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _IGNORE_DATES
    return context


async def _log_in(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, options: Mapping[str, str]) -> None:
    def send(kind: bytes, body: bytes) -> None:
        writer.write(kind + struct.pack("!i", len(body) + 4) + body)

    async def expect(step: int) -> str:
        kind, size = struct.unpack("!ci", await reader.readexactly(5))
        body = await reader.readexactly(min(size - 4, _LONGEST_MESSAGE))
        if kind == b"E":
            fields = {field[:1]: field[1:] for field in body.decode(errors="replace").split("\0")}
            raise ConnectionError(fields.get("M", "the server refused the login"))
        if kind != b"R" or body[:4] != struct.pack("!i", step) or (step == _SASL and _MECHANISM.encode() not in body):
            raise ConnectionError(f"channel_binding=require needs {_MECHANISM}, which the server doesn't offer")
        return body[4:].decode()

    user = options.get("user") or getpass.getuser()
    startup = {"user": user, "database": options.get("dbname", user), "options": options.get("options")}
    send(b"", _PROTOCOL_3 + "".join(f"{key}\0{value}\0" for key, value in startup.items() if value).encode() + b"\0")
    await expect(_SASL)
    binding = "tls-server-end-point", writer.get_extra_info("ssl_object")
    scram = ScramClient([_MECHANISM], user, options["password"], binding)
    first = scram.get_client_first().encode()
    send(b"p", _MECHANISM.encode() + b"\0" + struct.pack("!i", len(first)) + first)
    scram.set_server_first(await expect(_SASL_CONTINUE))
    send(b"p", scram.get_client_final().encode())
    scram.set_server_final(await expect(_SASL_FINAL))
    send(b"X", b"")


def _client_context(options: Mapping[str, str]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["postgresql"])
    context.minimum_version = ssl.TLSVersion[options.get("ssl_min_protocol_version", "TLSv1.2").replace(".", "_")]
    if newest := options.get("ssl_max_protocol_version"):
        context.maximum_version = ssl.TLSVersion[newest.replace(".", "_")]
    if certificate := options.get("sslcert") or _usual_file("postgresql.crt"):
        key = options.get("sslkey") or _usual_file("postgresql.key")
        context.load_cert_chain(certificate, key, lambda: options.get("sslpassword", ""))
    return context


def _usual_file(name: str) -> str | None:
    path = Path.home() / ".postgresql" / name
    return str(path) if path.exists() else None
