from hypothesis import given, settings
from hypothesis import strategies as st

from worker.splitting import MOST_PARTS, cut


@settings(derandomize=True, deadline=None)
@given(count=st.integers(1, 10**9), seconds=st.floats(0, 1e6))
def test_the_parts_cover_every_item_once(count, seconds):
    starts, stops = zip(*cut(count, seconds), strict=True)
    assert (*starts, count) == (0, *stops)
    assert all(start < stop for start, stop in zip(starts, stops, strict=True))
    assert len(starts) <= MOST_PARTS
