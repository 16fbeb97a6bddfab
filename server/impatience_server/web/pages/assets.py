"""The static files, compressed once and served under one digest of them all.

Modules import each other by relative paths, so a page can only ever get the files of its own release.
"""

import gzip
import json
from collections.abc import Collection
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Final

from jinja2 import Template
from starlette.requests import Request
from starlette.responses import Response

from impatience_engine.variants import VARIANTS

from ...base.bundle import bundled
from ...base.ids import no_such
from ...base.languages import languages
from ..api import problem
from .sources import imported, in_fewer_lines, key_starts, without_comments
from .variants import describe_variant

_TYPES: Final = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_LIGHT_PAGES: Final = ("home", "race")
"""These load only the phrases that their scripts can ask for. The solo game adds its own, and others the rest."""
_LATER_PHRASES: Final = ("review.", "push.", "league.")
"""The scripts that need these fetch the rest for themselves."""
_LOADER: Final = "js/site/loading.js"
_ASKED_FOR_BY_0_1_0: Final = frozenset(
    f"js/{name}.js"
    for name in (
        "lobby/followed",
        "play/autoplay",
        "race/afterwards",
        "race/review/review",
        "site/challenge_bar",
        "site/duels",
        "site/under_way",
    )
)
"""What the pages of that release import late. They ask once, and ignore a failure."""
_UNCACHED: Final = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


class Assets:
    def __init__(self) -> None:
        root = bundled("client/web/static")
        self._scripts = {path.relative_to(root).as_posix(): _read(path) for path in root.glob("js/**/*.js")}
        variants = [describe_variant(variant) for variant in VARIANTS.values()]
        texts = self._scripts | self._phrase_scripts()
        texts["all.css"] = in_fewer_lines("\n".join(_read(path) for path in sorted(root.glob("css/*.css"))))
        texts |= {path.relative_to(root).as_posix(): _read(path) for path in root.glob("css/later/*.css")}
        texts["variants.js"] = f"window.variantRules = {json.dumps(variants)};"
        courts = (bundled("client/web/templates") / "courts.svg").read_text("utf-8")
        texts["courts.svg"] = Template(courts, trim_blocks=True).render()
        self._files = {path: text.encode() for path, text in texts.items()}
        self._files["icon.svg"] = (root / "icon.svg").read_bytes()
        self.version = sha256(repr(sorted(self._files.items())).encode()).hexdigest()[:12]

    def modules(self, page: str) -> list[str]:
        """Lists a page's module and all that it imports, so that the page can ask for them at once."""
        return imported(self._scripts, [_entry(page)])

    def phrases(self, page: str, language: str) -> list[str]:
        """Lists the scripts that hold a page's phrases."""
        more = [] if page in _LIGHT_PAGES else [f"phrases/{language}-{'play' if page == 'play' else 'rest'}.js"]
        return [f"phrases/{language}.js", *more]

    def all_for(self, pages: Collection[str], language: str) -> list[str]:
        """Lists every file that these pages can ask for, at once or later."""
        modules = imported(self._scripts, [_LOADER, *map(_entry, pages)], even_later=True)
        phrases = [script for page in pages for script in self.phrases(page, language)]
        return sorted({*modules, *phrases, *(path for path in self._files if not path.startswith(("js/", "phrases/")))})

    def _phrase_scripts(self) -> dict[str, str]:
        modules = imported(self._scripts, map(_entry, _LIGHT_PAGES), even_later=True)
        asked_for = key_starts(self._scripts[module] for module in modules)
        starts = tuple(start for start in asked_for if not start.startswith(_LATER_PHRASES))
        solo_starts = key_starts(
            self._scripts[each] for each in imported(self._scripts, [_entry("play")], even_later=True)
        )
        scripts = {}
        for code, language in languages().items():
            first = {key: phrase for key, phrase in language.phrases.items() if key.startswith(starts)}
            rest = {key: phrase for key, phrase in language.phrases.items() if not key.startswith((*starts, "guide."))}
            scripts[f"phrases/{code}.js"] = f"window.phrases = {json.dumps(first, ensure_ascii=False)};"
            solo = {key: phrase for key, phrase in rest.items() if key.startswith(solo_starts)}
            for name, more in (("rest", rest), ("play", solo)):
                scripts[f"phrases/{code}-{name}.js"] = (
                    f"Object.assign(phrases, {json.dumps(more, ensure_ascii=False)});"
                )
        return scripts

    def response(self, version: str, path: str, takes_gzip: bool) -> Response:
        # Another node may have the file, so no cache may keep either of these answers.
        if version != self.version and path in _ASKED_FOR_BY_0_1_0:
            return Response(self._stand_in, headers=_UNCACHED, media_type=_TYPES["js"])
        if version != self.version or path not in self._files:
            response = problem(no_such("file", f"{version}/{path}"))
            response.headers.update(_UNCACHED)
            return response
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
    def _stand_in(self) -> str:
        """Returns a module that loads the real one from an older node, or else reloads the page when that is safe.

        `import()` waits for a module that exports `then`, and gives its caller what that resolves to.
        """
        keys = ("site.updated", "site.reload")
        phrases = {code: {key: each.phrases[key] for key in keys} for code, each in languages().items()}
        return (
            f"/* stand-in */{self._scripts[_LOADER]}"
            f"Object.assign(window.phrases, {json.dumps(phrases)}[document.documentElement.lang]);"
            "export const then = (resolve) => load(`${import.meta.url}?again`).then(resolve);"
        )

    @cached_property
    def _compressed(self) -> dict[str, bytes]:
        return {path: gzip.compress(body, mtime=0) for path, body in self._files.items()}


def _entry(page: str) -> str:
    return f"js/pages/{page}.js"


def _read(path: Path) -> str:
    return without_comments(path.read_text("utf-8"))


@cache
def assets() -> Assets:
    return Assets()


async def static_file(request: Request) -> Response:
    takes_gzip = "gzip" in request.headers.get("accept-encoding", "")
    return assets().response(request.path_params["version"], request.path_params["path"], takes_gzip)
