"""The replay page takes and refuses the files that Python does."""

import base64
import json

import pytest

from impatience_engine import BadReplay, read_replay, verify_replay
from impatience_engine.seeds import commitment
from tests.rig.browser import SCRIPTS
from tests.rig.replay_files import ABSENT, BAD_FILES, MOVES, PATHS, RELEASED, REPLAY, SAVED_AGAIN, TEXT, changed

_OPEN = """async ([scripts, files]) => {
    const { BadFile, openReplay } = await import(`${scripts}/watch/file.js`);
    const refusal = (error) => (error instanceof BadFile ? false : String(error));
    const bytes = (file) => Uint8Array.from(atob(file), (each) => each.charCodeAt(0));
    return Promise.all(files.map((file) => openReplay(new Blob([bytes(file)])).then(() => true, refusal)));
}"""

VALUES = [ABSENT, None, True, False, 0, 1, -5, 2.0, 0.5, 300, 3601, 10**30, "", "1", "x" * 201, "😀" * 200, "\udc00"]
VALUES += [[], [300], [300, MOVES[2]], {}, {"length": 2}]
MOMENTS = [
    f"{day}{time}"
    for day in ("2024-02-29", "2026-02-29", "2026-04-31", "2026-13-01", "2026-01-00", "0000-01-01", "26-1-2")
    for time in ("", "T03:04:05Z")
]
MOMENTS += [
    f"2026-01-02{time}"
    for time in ("t03:04:05z", " 03:04:05", "T03:04Z", "T24:00:00Z", "T03:60:00Z", "T03:04:60Z", "T03:04:05Z\n")
]
MOMENTS += [f"2026-01-02T03:04:05{end}" for end in (".", ".123456789Z", ",1Z", "+03", "+0300", "-03:30", "+24:00")]


def spellings(text):
    paddings = [f"{space}{text}{space}" for space in (" ", "\t\r\n", "\xa0", "\u3000", "\ufeff", "\x85", "\x1c", "\0")]
    return [text.upper(), text.replace(">", " > "), f"{text}>t1", f"{text}:1", f"{text}:", f"{text}:x", *paddings]


def with_seed(seed):
    """Nobody has moved, so only the seed can be wrong."""
    seat = REPLAY["seats"][1] | {"moves": [], "peak": 0, "time_ms": 0, "score": 0, "undos": 0, "place": 1}
    promise = commitment("klondike-3", seed)
    return json.dumps(REPLAY | {"seed": seed, "commitment": promise, "seats": [seat]}, ensure_ascii=False).encode()


def python_verifies(data):
    try:
        verify_replay(read_replay(data))
    except BadReplay:
        return False
    return True


@pytest.fixture
async def person(chromium, node):
    person = await chromium.person(node)
    await person.visit("/replay")
    return person


async def choose(person, data, folder):
    (folder / "replay").write_bytes(data)
    await person.page.get_by_label("Replay file").set_input_files(folder / "replay")


async def test_a_bad_file_is_explained(person, tmp_path):
    for file in BAD_FILES:
        await person.page.locator("#file-fault").evaluate("(fault) => fault.replaceChildren()")
        await choose(person, file.data, tmp_path)
        await person.sees(file.page_says)


async def test_a_file_that_was_saved_again_or_by_an_earlier_release_plays(person, tmp_path):
    assert len(RELEASED) >= 4
    for data in SAVED_AGAIN + RELEASED:
        await choose(person, data, tmp_path)
        await person.sees("Verified")
        await person.visit("/replay")


async def test_the_page_and_python_agree_on_any_value_of_any_field(person):
    play = next(number for number, move in enumerate(MOVES) if ">t" in move)
    changes = [(path, value) for path in PATHS for value in VALUES]
    changes += [(["started_at"], moment) for moment in MOMENTS]
    changes += [([name], text) for name in ("variant", "seed", "commitment") for text in spellings(REPLAY[name])]
    changes += [(["seats", 0, "moves", play, 1], text) for text in spellings(MOVES[play])]
    files = {ascii(change): changed(*change) for change in changes}
    files |= {ascii(seed): with_seed(seed) for seed in ("", "😀" * 64, "x" * 65, "a\tb", "a b", "\ufffd")}
    files["a name with the sign for an unknown character"] = TEXT.replace("Аня", "\ufffd").encode("utf-8-sig")

    encoded = [base64.b64encode(data).decode() for data in files.values()]
    on_the_page = dict(zip(files, await person.page.evaluate(_OPEN, [SCRIPTS, encoded]), strict=True))
    assert {name: said for name, said in on_the_page.items() if said != python_verifies(files[name])} == {}
    assert 50 < sum(on_the_page.values()) < len(files) / 2
