"""The static files, compressed once and served under one digest of them all.

Modules import each other by relative paths, so a page can only ever get the files of its own release.
"""

import gzip
import json
import posixpath
import re
from functools import cache, cached_property
from hashlib import sha256
from typing import Final

from starlette.requests import Request
from starlette.responses import Response

from ..bundle import bundled
from ..ids import no_such
from ..languages import LANGUAGES
from .phrases import phrases

_TYPES: Final = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_IMPORT: Final = re.compile(rb'^import (?:[^";]+ from )?"([^"]+)";', re.MULTILINE)


class Assets:
    def __init__(self) -> None:
        root = bundled("client/web/static")
        sources = [root / "icon.svg", *root.glob("js/**/*.js")]
        self._files = {path.relative_to(root).as_posix(): path.read_bytes() for path in sources}
        self._files["all.css"] = b"\n".join(path.read_bytes() for path in sorted(root.glob("css/*.css")))
        for language in LANGUAGES:
            for_scripts = {key: phrase for key, phrase in phrases(language).items() if not key.startswith("guide.")}
            script = f"window.phrases = {json.dumps(for_scripts, ensure_ascii=False)};"
            self._files[f"phrases/{language}.js"] = script.encode()
        self.version = sha256(repr(sorted(self._files.items())).encode()).hexdigest()[:12]

    def modules(self, entry: str) -> list[str]:
        """A module and all that it imports, so that a page can ask for them at once."""
        found = [entry]
        for module in found:
            for relative in _IMPORT.findall(self._files[module]):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(module), relative.decode()))
                if path not in found:
                    found.append(path)
        return found

    def response(self, version: str, path: str, takes_gzip: bool) -> Response:
        if version != self.version or path not in self._files:
            raise no_such("file", f"{version}/{path}")
        headers = {
            "cache-control": "public, max-age=31536000, immutable",
            "vary": "Accept-Encoding",
            "x-content-type-options": "nosniff",
        }
        if takes_gzip:
            headers["content-encoding"] = "gzip"
        body = (self._compressed if takes_gzip else self._files)[path]
        return Response(body, headers=headers, media_type=_TYPES[path.rpartition(".")[2]])

    @cached_property
    def _compressed(self) -> dict[str, bytes]:
        return {path: gzip.compress(body, mtime=0) for path, body in self._files.items()}


@cache
def assets() -> Assets:
    return Assets()


async def static_file(request: Request) -> Response:
    takes_gzip = "gzip" in request.headers.get("accept-encoding", "")
    return assets().response(request.path_params["version"], request.path_params["path"], takes_gzip)
