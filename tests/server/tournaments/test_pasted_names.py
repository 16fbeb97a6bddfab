"""Reading a roster as people really paste it, and writing names so that a spreadsheet leaves them alone."""

import pytest

from impatience_protocol.clubs import PastedRoster
from impatience_server.base.errors import Refusal
from impatience_server.tournaments.documents.exports import is_read_as_text
from impatience_server.tournaments.entering.pasted_names import read_names

NAMES = ["Anna Ivanova", "Борис Ёлкин", "May O'Neil"]


def read(text, **how):
    return read_names(PastedRoster(text, **how))


@pytest.mark.parametrize(
    "text",
    [
        "Anna Ivanova\nБорис Ёлкин\nMay O'Neil",
        "\ufeffAnna Ivanova\r\n\r\nБорис Ёлкин\r\nMay O'Neil\r\n\r\n",
        "Anna Ivanova\rБорис Ёлкин\rMay O'Neil",
        "\t Anna  Ivanova\t\t\n \t \nБорис\xa0Е\u0308лкин \n\tMay O'Neil",
        'Anna Ivanova <anna@example.org>\n"Борис Ёлкин" <b@example.org>,\nMay O\'Neil (may@example.org)',
        "Anna Ivanova - anna@example.org\nБорис Ёлкин +7 900 000-00-00\nMay O'Neil",
        "Nombre y apellidos\nAnna Ivanova\nБорис Ёлкин\nMay O'Neil",
        "Aikaleima,Kuka olet?\n2.1.2027 9:15:02,Anna Ivanova\n2027/01/02 3:15:22 PM GMT+3,Борис Ёлкин\n,May O'Neil",
        "1\tAnna Ivanova\tanna@example.org\t1500\n2\tБорис Ёлкин\t\t+7 900 000-00-00\n3\tMay O'Neil",
        "Anna Ivanova;\nБорис Ёлкин;\n;;\nMay O'Neil;",
        "Anna Ivanova,anna@example.org\nБорис Ёлкин,\nMay O'Neil,3",
        "Anna Ivanova, anna@example.org\nБорис Ёлкин\nMay O'Neil",
        '"Anna Ivanova"\n"Борис Ёлкин"\n"May O\'Neil"',
        "1. Anna Ivanova\n2) Борис Ёлкин\n- May O'Neil",
        "Our club\n\n1\tAnna Ivanova\t5 Jan 2024\n2\tБорис Ёлкин\t#N/A\n3\tMay O'Neil\t$5\nTotal\t\t3",
        "Name,Paid\n-,-\nAnna\tIvanova,5\nБорис Ёлкин,5\n,5\nMay O'Neil,5",
        "Name\nAnna Ivanova\nБорис Ёлкин\nMay O'Neil",
        "Our club\n\nФИО\nAnna Ivanova\nБорис Ёлкин\nMay O'Neil",
        "sep=;\nCity;Name\nOslo;Anna Ivanova\nТверь;Борис Ёлкин\nCork;May O'Neil",
        'Club\nFirst name\tLast name\tNote\nAnna\tIvanova\t"two\nlines"\nБорис\tЁлкин\tpaid\nMay\tO\'Neil',
    ],
)
async def test_every_way_of_pasting_gives_the_same_names(text):
    assert (await read(text)).names == NAMES


@pytest.mark.parametrize("names", [['"Ace" Smith', '"Bo'], ["Nick", "007", "Player"], ["=1+1", "<b>"]])
async def test_odd_names_are_kept_as_they_are(names):
    assert (await read("\n".join(names)))[:2] == (names, [])


@pytest.mark.parametrize(
    ("text", "cause", "how"),
    [
        ("Anna Ivanova,Борис Ёлкин,May O'Neil", "one person or 3", {"across": True}),
        ("Anna Ivanova <a@example.org>; Борис Ёлкин <b@example.org>; May O'Neil", "or 3", {"across": True}),
        ("Ivanova, Anna\nЁлкин, Борис\nO'Neil, May", "columns 0, 1", {"columns": [1, 0]}),
        ("Anna Ivanova\tOslo\nБорис Ёлкин\tТверь\nMay O'Neil", "columns 0, 1", {"columns": [0]}),
        ("Vorname;Name\nAnna;Ivanova\nБорис;Ёлкин\nMay;O'Neil", "columns 0, 1", {"columns": [0, 1]}),
        ("Name,Team name\nAnna Ivanova,Aces\nБорис Ёлкин,\nMay O'Neil,", "columns 0, 1", {"columns": [0]}),
        ("ชื่อ,อีเมล\nAnna Ivanova,a@example.org\nБорис Ёлкин,\nMay O'Neil,", "line 1 may be", {"columns": [0]}),
        (
            "Anna Ivanova,none\nБорис Ёлкин,b@example.org\nMay O'Neil,",
            "line 1 may be",
            {"columns": [0], "has_headings": False},
        ),
    ],
)
async def test_a_text_that_can_be_read_in_two_ways_is_refused_until_the_organiser_says_which(text, cause, how):
    with pytest.raises(Refusal, match=cause):
        await read(text)
    assert (await read(text, **how)).names == NAMES


async def test_quotes_keep_a_comma_in_a_name_and_a_missing_column_is_named():
    assert (await read('"Ivanova, Anna"\n"Smith, Bo" <bo@example.org>')).names == ["Ivanova, Anna", "Smith, Bo"]
    with pytest.raises(Refusal, match="0 to 1, and not 2"):
        await read("Anna,Oslo", columns=[2])


async def test_what_is_skipped_is_said():
    assert (await read("Our club\n\n#\tName\n1\tAnna")).skipped == ["Our club"]
    assert (await read("Player\nAnna")).skipped == ["Player"]


@pytest.mark.parametrize("bad", ["x" * 41, "Bo\x00b", "Bo\u202eb"])
async def test_a_bad_name_is_refused_with_its_line(bad):
    with pytest.raises(Refusal, match="line 3") as refused:
        await read(f"Anna\n\n{bad}\nClara")
    assert refused.value.line == 3


@pytest.mark.parametrize(
    "text",
    [
        "May 5",
        "1-Jan",
        "5 мая",
        "Sept 2026",
        "1 PM",
        "3:15pm",
        "1/2",
        "$100",
        "100 €",
        "£5",
        "(100)",
        "100р.",
        "1e5",
        "50%",
        "007",
        "TRUE",
        "ложь",
        "=A1",
        "+7",
        "#N/A",
    ],
)
def test_what_a_spreadsheet_would_convert_is_guarded(text):
    assert not is_read_as_text(text)


@pytest.mark.parametrize("text", ["May", "Anna 2", "Mayor 5", "Марта", "R2D2", "True Grit", "over"])
def test_plain_text_is_not_guarded(text):
    assert is_read_as_text(text)
