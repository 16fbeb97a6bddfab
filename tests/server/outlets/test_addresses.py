"""Which addresses are taken, and how names are kept as text. Nothing here makes a connection."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impatience_server.base.errors import Refusal
from impatience_server.base.outbound_hosts import listed_url, read_host
from impatience_server.tournaments.chat.wording import as_text

LISTED = [read_host(word) for word in ("chat.example", "127.0.0.1:8065", "[::1]:8065", "чат.example")]


@pytest.mark.parametrize(
    "address",
    [
        " https://Discord.com:443/api/webhooks/1/a\n",
        "https://api.telegram.org/bot1:a/sendMessage?chat_id=-1",
        "https://hooks.slack.com/services/a",
        "https://fcm.googleapis.com/fcm/send/a",
        "https://web.push.apple.com/a",
        "https://wns2-par02p.notify.windows.com/w/?token=a%2b",
        "https://updates.push.services.mozilla.com/wpush/v2/a",
        "http://chat.example/a",
        "https://чат.example/a",
        "http://127.0.0.1:8065/a",
        "http://[::1]:8065/a",
    ],
)
def test_a_listed_host_is_taken(address):
    assert str(listed_url(address, LISTED)).endswith(address.strip().rpartition("/")[2])


@pytest.mark.parametrize(
    "address",
    [
        "http://discord.com/a",
        "https://discord.com:8443/a",
        "https://discord.com.example/a",
        "https://discord.com@other.example/a",
        "https://name@discord.com/a",
        "https://other.example/discord.com",
        "https://chat.example:8065/a",
        "https://chat.example/a https://chat.example/b",
        "http://127.0.0.1/a",
        "ftp://chat.example/a",
        "chat.example/a",
        "https://[/",
        "https://chat.example/\0",
        "",
    ],
)
def test_any_other_is_refused(address):
    with pytest.raises(Refusal):
        listed_url(address, LISTED)


@pytest.mark.parametrize("word", ["https://chat.example", "chat.example/a", "chat.example:0", "*.example", "a:99999"])
def test_the_operator_is_told_what_a_host_looks_like(word):
    with pytest.raises(ValueError, match="HOST:PORT"):
        read_host(word)


@pytest.mark.parametrize("name", ["Anna_K", "Алёна", "Cup #3: the final", "J. Smith & Co.", "O'Neil (2)", "AC/DC"])
def test_an_ordinary_name_is_left_alone(name):
    assert as_text(name) == name


@given(st.lists(st.sampled_from([*"@<>!*_~`|[]()\\:/#&;. 1", "here", "http", "com", "lt"]), max_size=12).map("".join))
def test_no_name_holds_a_mention_a_link_or_markup(name):
    assert len(shown := as_text(name)) == len(name)
    assert not re.search(r"[@<>*~`|\[\]\\]|__|\b_|_\b|:/|\.com|&lt;|(^| )[/#]here", shown)
