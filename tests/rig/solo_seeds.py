"""The solo game's own list of deals, as the browser has it."""

import json

from impatience_server.base.bundle import bundled

SEEDS = json.loads((bundled("client/web/static/js") / "solo/seeds.js").read_text().partition(" = ")[2].rstrip(";\n"))
