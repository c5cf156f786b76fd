from hypothesis import given
from hypothesis import strategies as st

from closeout.domain.paths import all_within, within_any

paths = st.lists(st.sampled_from(["a", "b", "ab", "*"]), max_size=3).map("/".join)


@given(st.lists(paths.filter(bool)), st.lists(paths, max_size=4))
def test_many_paths_at_once_are_placed_as_each_alone(every, places):
    assert all_within(every, places) == [path for path in every if within_any(path, places)]
