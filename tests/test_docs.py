"""The docs name every route, error code and setting, and nothing that they point at is missing."""

import re
from pathlib import Path

import pytest

from impatience_server.base.errors import Code
from impatience_server.base.settings import Settings
from impatience_server.players.preferences import CHOICES
from impatience_server.races.kinds import Origin
from impatience_server.web.openapi.document import describe_api
from tests.rig import reference
from tests.rig.manual import DOCS, PAGES, ROOT

FOLDERS = ("engine", "server", "client", "sql", "tests", "bench", "docs", "scripts", "deploy", ".ci")
SOURCE_SUFFIXES = (".py", ".js", ".html", ".css", ".toml", ".sql", ".md", ".yml")
PATHS = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if "node_modules" not in path.parts]
PATHS += ROOT.iterdir()

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def row_names(page):
    """Gives the names in the first cell of each table row that begins with code."""
    cells = [line.split("|")[1] for line in prose(page).splitlines() if line.startswith("| `")]
    return [name for cell in cells for name in re.findall(r"`([^`]+)`", cell)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_up_to_date():
    written = {path: path.read_text("utf-8") for path in reference.FOLDER.iterdir()}
    assert written == reference.generate(), "run scripts/reference"


def test_the_reference_lists_each_http_route_once():
    served = [f"{method.upper()} {path}" for path, methods in describe_api()["paths"].items() for method in methods]
    listed = re.findall(r"^- `([^`?]+)", (reference.FOLDER / "routes.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(served)


def test_the_docs_name_each_socket():
    # OpenAPI can't describe sockets, so their paths come from the code that routes them.
    code = "".join(path.read_text("utf-8") for path in (ROOT / "server/impatience_server/web").rglob("*.py"))
    served = set(re.findall(r'(?:"ws", "|/ws/)(\w+)', code))
    assert served
    assert {name for page in PAGES for name in re.findall(r"/ws/(\w+)", prose(page))} == served


def test_each_error_code_has_a_docstring_for_the_reference():
    assert [code.text for code in Code if not reference.meaning(Code, code.name)] == []


def test_no_page_keeps_a_table_of_routes_by_hand():
    route = re.compile(r"([A-Z]+ )?/api/")
    assert [page for page in PAGES if any(map(route.match, row_names(page)))] == []


def test_the_docs_name_each_of_an_accounts_settings():
    assert CHOICES.keys() <= set(re.findall(r"`(\w+)`", prose(DOCS / "programming/http.md")))


def test_the_table_of_kinds_has_each_origin():
    assert set(Origin) <= set(row_names(DOCS / "contributing/architecture.md"))


def test_the_readme_leads_to_every_page():
    linked = {ROOT / link for link in re.findall(r"]\((docs/[^)#]+)", prose(ROOT / "README.md"))}
    assert set(DOCS.rglob("*.md")) - linked == set()


def test_the_hosting_pages_list_every_setting():
    settings = {field.validation_alias or f"IMPATIENCE_{name.upper()}" for name, field in Settings.model_fields.items()}
    settings |= set(re.findall(r"\${(IMPATIENCE_\w+)", (ROOT / "docker-compose.yml").read_text("utf-8")))
    listed = {name for page in (DOCS / "hosting").glob("*.md") for name in row_names(page)}
    assert {name for name in listed if name.isupper()} == settings


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_named_paths_exist(page):
    """A page may shorten a path from the left. Capitals mark a placeholder, as in `locales/CODE.toml`."""
    words = " ".join(re.findall(r"`([^`]+)`", page.read_text("utf-8"))).split()
    named = {word for word in words if re.fullmatch(r"[\w.-]+(/[\w.-]+)*/?", word) and not re.search("[A-Z]{2}", word)}
    named = {word for word in named if word.endswith(("/", *SOURCE_SUFFIXES))}
    named |= {word for word in words if re.fullmatch(rf"({'|'.join(FOLDERS)})/[a-z0-9_./-]+", word)}
    if page.name.startswith("add-a-"):
        # A recipe names files that its reader is about to make, so only their folders need exist.
        named = {str(Path(word).parent) for word in named} - {"."}
    known = [path.as_posix() for path in PATHS]
    assert {word for word in named if not any(path.endswith("/" + word.rstrip("/")) for path in known)} == set()


def test_the_code_points_only_at_pages_that_exist():
    sources = [path for path in PATHS if path.suffix in SOURCE_SUFFIXES and path.is_file()]
    named = {name for path in sources for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert {name for name in named if not (ROOT / name).exists()} == set()
