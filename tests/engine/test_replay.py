import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_engine import BadReplay, read_replay, verify_replay
from tests.rig.replay_files import BAD_FILES, PATHS, SAVED_AGAIN, TEXT, anything, changed

_READ_ONLY_BY_PYTHON = [TEXT.encode(encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32")]


@pytest.mark.parametrize("data", SAVED_AGAIN + _READ_ONLY_BY_PYTHON, ids=len)
def test_a_file_that_was_saved_again_reads_the_same(data):
    assert read_replay(data) == read_replay(TEXT.encode())
    verify_replay(read_replay(data))


@pytest.mark.parametrize("file", BAD_FILES, ids=lambda file: file.python_says)
def test_a_bad_file_is_explained(file):
    with pytest.raises(BadReplay, match=file.python_says):
        verify_replay(read_replay(file.data))


@settings(max_examples=600)
@given(
    st.binary()
    | st.builds(changed, st.sampled_from(PATHS), anything)
    | st.integers(0, 3000).map(lambda n: TEXT.encode()[:n])
)
def test_any_file_verifies_or_is_refused_in_one_short_line(data):
    try:
        replay = read_replay(data)
        verify_replay(replay)
        outcome = replay.format
    except BadReplay as refusal:
        outcome = str(refusal)
    assert 0 < len(outcome.encode()) < 1200
    assert "\n" not in outcome
