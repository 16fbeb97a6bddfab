"""Runs the pages' pure modules in Node.js, which starts far sooner than a page."""

import json
import subprocess
from functools import cache

from impatience_engine.variants import VARIANTS
from impatience_server.base.bundle import bundled
from impatience_server.web.pages.variants import describe_variant

from .node_tools import install_node_tools
from .phrases import own_phrases

# As much of a page as the rules, the cards, the phrases and the loader look at when they load.
_PROGRAM = """
import { json } from "node:stream/consumers";
const { page, scripts, given } = await json(process.stdin);
const document = {
    documentElement: { lang: "en" },
    createElement: () => ({ setAttribute() {}, append() {}, addEventListener() {} }),
    getElementById: () => ({ textContent: "{}" }),
    querySelectorAll: () => [],
};
Object.assign(globalThis, page, { window: globalThis, document, addEventListener() {} });
process.stdout.write(JSON.stringify(await (FUNCTION)(scripts, ...given)));
"""


@cache
def _node():
    return install_node_tools() / "node"


def evaluate(function, *arguments):
    """Calls a JavaScript function with the address of `static/js` and these arguments. Both ways are JSON."""
    page = {"phrases": own_phrases("en"), "variantRules": [describe_variant(each) for each in VARIANTS.values()]}
    sent = json.dumps({"page": page, "scripts": bundled("client/web/static/js").as_uri(), "given": arguments})
    command = [_node(), "--input-type=module", "--eval", _PROGRAM.replace("FUNCTION", function)]
    result = subprocess.run(command, input=sent, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
