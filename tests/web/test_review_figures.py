"""The review's pure part, run on games whose faults are known."""

import random
import re

import pytest

from impatience_engine import Game
from impatience_engine.variants import VARIANTS
from tests.rig.javascript import evaluate
from tests.rig.phrases import own_phrases

from .planted import SEED, WIN, after, paced, replay_of, round_the_stock, win_of

_REVIEW = """async (scripts, replays, losing) => {
    const folder = `${scripts}/race/review`;
    const { Recording } = await import(`${scripts}/engine/recording.js`);
    const { Spending } = await import(`${folder}/spending.js`);
    const { decidingStretch, splitsOf } = await import(`${folder}/splits.js`);
    const { moveToMake, partingOf } = await import(`${folder}/moments.js`);
    const { rivalOf, verdictOf } = await import(`${folder}/verdict.js`);
    const { chanceText, sentence } = await import(`${folder}/wording.js`);
    return replays.map((replay) => {
        const seats = replay.seats.map((seat) => new Spending(new Recording(replay, seat)));
        return seats.map((own, number) => {
            const rival = seats[rivalOf(seats, number)];
            const { outcome, cause } = verdictOf(seats, number, (each) => each in losing);
            return {
                verdict: `${outcome}_${cause}`,
                sentence: sentence(seats, number, (each) => losing[each] ?? null),
                tally: own.tally(),
                line: own.line,
                pauses: own.pauses.map(({ count, lastsMs }) => [count, lastsMs]),
                chances: own.pauses.map(({ count }) => [moveToMake(own, count), chanceText(own, count)]),
                splits: splitsOf(own.recording),
                parting: rival ? partingOf(own, rival) : null,
                stretch: outcome === "lost" ? decidingStretch(rival.recording, own.recording) : null,
            };
        });
    });
}"""


def review(*replays, losing=None):
    """Gives the findings for each seat of each replay. `losing` has the coach's losing moves, by seat."""
    return evaluate(_REVIEW, replays, losing or {})


def random_play(variant, seed, chance):
    game, play = Game(variant, seed), []
    for _ in range(chance.choice([0, 1, 30, 120])):
        if not (legal := [move for move in game.legal_moves() if move != "restart" or chance.random() < 0.1]):
            break
        move = (chance.random() < 0.5 and game.hint()) or chance.choice(legal)
        game.play(move)
        play.append((int(chance.lognormvariate(6, 1.3)) * chance.choice([0, 1, 1, 1]), move))
    return play


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_figures_of_any_race_hold_together(variant):
    chance, (seed, win) = random.Random(variant), win_of(variant)
    replays = []
    for _ in range(12):
        plays = [random_play(variant, seed, chance) for _ in range(chance.choice([1, 2, 2, 3]))]
        plays[0] = paced(win, chance.randrange(100, 900)) if chance.random() < 0.4 else plays[0]
        endings = {n: chance.choice(["stopped", "resigned"]) for n in range(len(plays)) if chance.random() < 0.4}
        replays.append(replay_of(variant, seed, *plays, endings=endings))
    for replay, found in zip(replays, review(*replays), strict=True):
        leaders = [seat["place"] for seat in replay["seats"]].count(1)
        for seat, figures in zip(replay["seats"], found, strict=True):
            moves, tally = [move for _, move in seat["moves"]], figures["tally"]
            uses = [tally[use] for use in ("play", "study", "paused", "undone", "idle")]
            assert (sum(uses), tally["moves"]) == (seat["done_ms"], len(moves))
            assert min(uses) >= 0
            standing = after(variant, seed, [moves[index] for index in figures["line"]])
            assert standing.view() == after(variant, seed, moves).view()
            assert tally["undone"] == 0 or len(figures["line"]) < len(moves)

            game, steps = Game(variant, seed), []
            for ms, move in seat["moves"]:
                game.play(move)
                steps.append((ms, game.percent))
            reached = [next((ms for ms, percent in steps if percent >= stage), None) for stage in (25, 50, 75, 100)]
            assert figures["splits"] == [*reached, seat["done_ms"] if game.is_cleared else None]

            for (count, _), (move, words) in zip(figures["pauses"], figures["chances"], strict=True):
                assert move is None or move in after(variant, seed, moves[:count]).legal_moves()
                assert "undefined" not in words
            outcome = "solo" if len(found) == 1 else "lost" if seat["place"] > 1 else "level" if leaders > 1 else "won"
            assert figures["verdict"].startswith(outcome)
            assert not re.search("NaN|undefined|Infinity|{", figures["sentence"])


@pytest.mark.parametrize("variant", VARIANTS)
def test_planted_stalls_are_found_and_nothing_else(variant):
    chance, (seed, win) = random.Random(variant), win_of(variant)
    planted = [{n: chance.randrange(4000, 9000) for n in chance.sample(range(1, len(win) // 2), 3)} for _ in range(8)]
    replays = []
    for stalls in planted:
        uneven = [(chance.randrange(300, 900), move) for move in win]
        stalled = [(gap + stalls.get(index, 0), move) for index, (gap, move) in enumerate(uneven)]
        replays.append(replay_of(variant, seed, uneven, stalled))
    for stalls, (winner, loser) in zip(planted, review(*replays), strict=True):
        assert [count for count, _ in loser["pauses"]] == sorted(stalls)
        assert (winner["pauses"], winner["verdict"], loser["verdict"]) == ([], "won_paused", "lost_paused")
        assert loser["parting"] is None


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_wait_before_the_first_move_is_study_only_where_every_card_is_in_view(variant):
    seed, win = win_of(variant)
    [(_, loser)] = review(replay_of(variant, seed, paced(win), paced(win, stalls={0: 8000})))
    cause, pauses = ("study", []) if variant == "freecell" else ("paused", [[0, 8500]])
    assert (loser["verdict"], loser["tally"][cause], loser["pauses"]) == (f"lost_{cause}", 8000, pauses)


def test_the_deciding_stretch_is_the_one_with_the_stall():
    percents = [after("klondike-1", SEED, WIN[:count]).percent for count in range(len(WIN))]
    starts = [next(count for count, percent in enumerate(percents) if percent >= stage) for stage in (0, 25, 50)]
    replays = [replay_of("klondike-1", SEED, paced(WIN), paced(WIN, stalls={count: 4000})) for count in starts]
    stopped = replay_of("klondike-1", SEED, paced(WIN), paced(WIN[: starts[2]], 400), endings={1: "stopped"})
    stretches = [loser["stretch"] for _, loser in review(*replays, stopped)]
    assert stretches == [{"stage": stage, "lostMs": 4000} for stage in range(3)] + [{"stage": 2, "lostMs": None}]


@pytest.mark.parametrize("variant", [name for name, variant in VARIANTS.items() if variant.allows_undo])
def test_planted_waste_is_measured_to_the_millisecond(variant):
    chance, (seed, win), rules = random.Random(variant), win_of(variant), VARIANTS[variant]
    cases = []
    for at in chance.sample(range(5, 40), 5):
        depth = chance.randrange(2, 6)
        cases.append(("undone", at, ["undo"] * depth + win[at - depth : at]))
        cases.append(("undone", at, ["restart", *win[:at]]))
        if rules.cards_a_draw == 1 and rules.max_recycles is None:
            cases.append(("idle", at, round_the_stock(after(variant, seed, win[:at])) * 2))
    replays = [replay_of(variant, seed, paced(win[:at] + extra + win[at:])) for _, at, extra in cases]
    [clean], *found = review(replay_of(variant, seed, paced(win)), *replays)
    for (waste, _, extra), [figures] in zip(cases, found, strict=True):
        assert figures["tally"][waste] == clean["tally"][waste] + 500 * len(extra)
        assert figures["tally"]["play"] == clean["tally"]["play"]


def test_lines_part_at_the_last_position_that_both_reached():
    def line(moves):
        return after("klondike-1", SEED, moves).view().piles

    def is_swappable(at):
        legal = after("klondike-1", SEED, WIN[:at]).legal_moves()
        return WIN[at].startswith("t") and WIN[at + 1] == "draw" and "draw" in legal

    swap = next(at for at in range(len(WIN)) if is_swappable(at))
    at = next(at for at in range(swap + 2, len(WIN)) if WIN[at].startswith("w>"))
    reordered = [*WIN[:swap], "draw", WIN[swap], *WIN[swap + 2 : at]]
    assert line(reordered) == line(WIN[:at])
    own = ["draw", "undo", *reordered, "draw", "draw"]
    [(winner, loser)] = review(replay_of("klondike-1", SEED, paced(WIN), paced(own)))
    assert loser["parting"] == {"index": at + 2, "rivalIndex": at}
    assert winner["parting"] == {"index": at, "rivalIndex": at + 2}


def test_the_sentence_names_the_cause():
    def race(*plays, **options):
        return replay_of("klondike-1", SEED, *plays, **options)

    win, stalled = paced(WIN), paced(WIN, stalls={10: 4000, 30: 4000, 50: 4000})
    undoing = paced([*WIN[:12], *["undo"] * 12, *WIN])
    idling = paced(round_the_stock(Game("klondike-1", SEED)) + WIN)
    # Cards are sent home one by one, where the auto-finish would do.
    certain = next(count for count in range(len(WIN)) if after("klondike-1", SEED, WIN[:count]).percent == 100)
    game, by_hand = after("klondike-1", SEED, WIN[:certain]), WIN[:certain]
    while not game.is_cleared:
        legal = game.legal_moves()
        by_hand.append(next((move for move in legal if move.endswith(">f")), "draw"))
        game.play(by_hand[-1])
    both_stop, both_play_on = {0: "stopped", 1: "stopped"}, {0: "unfinished", 1: "unfinished"}
    cases = [
        ("paused", race(win, stalled)),
        ("paused", race(paced(WIN, 700), paced(WIN, stalls={10: 900_000}))),
        ("paused", race(win[:60], stalled[:60], endings=both_stop)),
        ("undone", race(win, undoing)),
        ("idle", race(win, idling)),
        ("pace", race(win, paced(WIN, 700))),
        ("pace", race(win, paced(WIN, 1500, stalls={10: 4000}))),
        ("pace", race(paced(WIN, 4000), paced(WIN, 5000))),
        ("pace", race(stalled, paced(WIN, 700, stalls={10: 4000, 30: 4000, 50: 4000}))),
        ("route", race(paced([*WIN[:certain], "auto"]), paced(by_hand), endings={1: "stopped"})),
        ("close", race(win, paced(WIN, stalls={3: 200}), endings={1: "stopped"})),
        ("last_stretch", race(win, paced(WIN, stalls={3: 200}))),
        ("cards", race(win[:80], paced(WIN[:40], 1000), endings=both_play_on)),
        ("stuck", race(win, win[:20], endings={1: "stopped"})),
        ("resigned", race(win[:3], stalled[:60], endings={1: "resigned"})),
        ("no_moves", race(win, [])),
    ]
    cases = [([f"won_{cause}", f"lost_{cause}"], replay) for cause, replay in cases]
    open_seed, open_win = win_of("freecell")
    studied = paced(open_win, stalls={0: 20_000})
    cases += [
        (["won_study", "lost_study"], replay_of("freecell", open_seed, paced(open_win), studied)),
        (["solo_study"], replay_of("freecell", open_seed, studied)),
        (["level_tie"] * 2 + ["lost_paused"], race(win, win, stalled)),
        (["level_tie"] * 2, race([], [], endings=both_stop)),
        (["level_resigned"] * 2, race(win[:3], [], endings={0: "resigned", 1: "resigned"})),
        (["level_aborted"] * 2, race(win[:30], [], aborted=True)),
        (["solo_paused"], race(stalled)),
        (["solo_undone"], race(undoing)),
        (["solo_idle"], race(idling)),
        (["solo_clean"], race(win)),
        (["solo_stuck"], race(win[:20], endings={0: "stopped"})),
        (["solo_no_moves"], race([], endings={0: "stopped"})),
    ]
    eight = race(
        stalled, undoing, idling, win, paced(WIN, 900), [], win[:9], win[:9], endings={6: "stopped", 7: "resigned"}
    )
    losses = [f"lost_{cause}" for cause in ("paused", "undone", "idle", "pace", "no_moves", "stuck", "resigned")]
    cases.append(([*losses[:3], "won_paused", *losses[3:]], eight))
    found = review(*(replay for _, replay in cases))
    assert [[seat["verdict"] for seat in seats] for seats in found] == [verdicts for verdicts, _ in cases]
    assert found[0][1]["sentence"] == "Lost on pauses: they cost 12.0\xa0s, against the winner's 0.0\xa0s."

    blundered = [race(stalled[:20], win), race(win[:20], win, endings={0: "resigned"}), race(win[:20])]
    coached = review(*blundered, losing={"0": 7})
    assert [seats[0]["verdict"] for seats in coached] == ["lost_losing_move", "lost_resigned_lost", "solo_losing_move"]
    assert all("move 7" in seat["sentence"] for seats in coached for seat in seats)

    said = {f"review.{seat['verdict']}" for seats in found + coached for seat in seats}
    assert said == {key for key in own_phrases("en") if re.match(r"review\.(won|lost|level|solo)_", key)}
