"""Reading a roster as people really paste it, and writing names so that a spreadsheet leaves them alone."""

import pytest

from impatience_server.base.errors import Refusal
from impatience_server.tournaments.documents.exports import is_read_as_text
from impatience_server.tournaments.entering.pasted_names import read_names

NAMES = ["Anna Ivanova", "Борис Ёлкин", "May O'Neil"]


@pytest.mark.parametrize(
    "text",
    [
        "Anna Ivanova\nБорис Ёлкин\nMay O'Neil",
        "\ufeffAnna Ivanova\r\n\r\nБорис Ёлкин\r\nMay O'Neil\r\n\r\n",
        "Anna Ivanova\rБорис Ёлкин\rMay O'Neil",
        "\t Anna  Ivanova\t\t\n \t \nБорис\xa0Е\u0308лкин \n\tMay O'Neil",
        "Anna\tIvanova\nБорис\tЁлкин\n\tMay\t\tO'Neil\t",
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
    assert (await read_names(text)).names == NAMES


@pytest.mark.parametrize(
    "names", [["Ivanova, Anna", "Smith, Bo"], ['"Ace" Smith', '"Bo'], ["Nick", "007", "Player"], ["=1+1", "<b>"]]
)
async def test_odd_names_are_kept_as_they_are(names):
    assert await read_names("\n".join(names)) == (names, [])


async def test_what_is_skipped_is_said():
    assert (await read_names("Our club\n\n#\tName\n1\tAnna")).skipped == ["Our club", "# Name"]


@pytest.mark.parametrize("bad", ["x" * 41, "Bo\x00b", "Bo\u202eb"])
async def test_a_bad_name_is_refused_with_its_line(bad):
    with pytest.raises(Refusal, match="line 3") as refused:
        await read_names(f"Anna\n\n{bad}\nClara")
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
