"""The two kinds of TLS that libpq has and asyncpg lacks: `sslrootcert=system` and `channel_binding=require`.

For the second, a login of our own with SCRAM-SHA-256-PLUS shows that a certificate belongs to a server that knows
the password. asyncpg is then allowed to accept that certificate alone.
"""

import asyncio
import ssl
import struct
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Final

from scramp import ScramClient, ScramException

from .database_url import Host, resolve

_TLS_REQUEST: Final = struct.pack("!ii", 8, 80877103)
_PROTOCOL_3: Final = struct.pack("!i", 3 << 16)
_MECHANISM: Final = "SCRAM-SHA-256-PLUS"
_SASL, _SASL_CONTINUE, _SASL_FINAL = 10, 11, 12
_LONGEST_MESSAGE: Final = 10_000
_IGNORE_DATES: Final = 0x200000
"""OpenSSL's X509_V_FLAG_NO_CHECK_TIME. The first login has checked them, if `sslmode` asks for that."""


def tls_context(options: Mapping[str, str]) -> ssl.SSLContext:
    """Checks as much of the server's certificate as the options ask for."""
    is_system = options.get("sslrootcert") == "system"
    context: ssl.SSLContext = resolve(options, with_roots=not is_system)[1].ssl
    if is_system:
        context.check_hostname = True
        context.load_default_certs()
        usual = Path.home() / ".postgresql/root.crl"
        if revoked := options.get("sslcrl", usual if usual.exists() else None):
            context.load_verify_locations(revoked)
            context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    return context


async def bound_context(host: Host, options: Mapping[str, str]) -> ssl.SSLContext:
    """Accepts only the certificate that this host has just proved to be its own."""
    name, port = host
    _, login = resolve({**options, "host": name if ":" not in name else f"[{name}]", "port": str(port)})
    if name.startswith("/") or not login.password:
        raise ConnectionError("channel_binding=require needs a password, and TLS, which a local socket doesn't have")
    reader, writer = await asyncio.open_connection(name, port)
    with closing(writer):
        try:
            writer.write(_TLS_REQUEST)
            # Bytes that followed the answer would later pass for encrypted ones.
            if await reader.read(2) != b"S":
                raise ConnectionError("channel_binding=require needs TLS, which the server doesn't offer")
            await writer.start_tls(await asyncio.to_thread(tls_context, options), server_hostname=name)
            certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
            await _log_in(reader, writer, login, options.get("options"))
        except (ScramException, EOFError, ValueError) as error:
            if isinstance(error, ssl.SSLError):
                raise
            raise ConnectionError(f"channel binding failed: {error}") from None
    context: ssl.SSLContext = login.ssl
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(cadata=certificate)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _IGNORE_DATES
    return context


async def _log_in(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, login: Any, options: str | None) -> None:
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

    startup = {"user": login.user, "database": login.database, "options": options}
    send(b"", _PROTOCOL_3 + "".join(f"{key}\0{value}\0" for key, value in startup.items() if value).encode() + b"\0")
    await expect(_SASL)
    binding = "tls-server-end-point", writer.get_extra_info("ssl_object")
    scram = ScramClient([_MECHANISM], login.user, login.password, binding)
    first = scram.get_client_first().encode()
    send(b"p", _MECHANISM.encode() + b"\0" + struct.pack("!i", len(first)) + first)
    scram.set_server_first(await expect(_SASL_CONTINUE))
    send(b"p", scram.get_client_final().encode())
    scram.set_server_final(await expect(_SASL_FINAL))
    send(b"X", b"")
