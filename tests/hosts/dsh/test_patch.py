"""Adding and removing our row leaves the rest of a patch file as the user wrote it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.hosts.dsh import patch

ROW = {"id": "closeout", "name": "dsh-closeout", "config": {"home": "C:\\用户 #1\\it's: 😀"}}
OTHER = {"id": "closeout", "name": "dsh-closeout", "config": {"only": "ledger"}}
PIECES = [
    "# a comment about closeout\n",
    "\n",
    "- id: tools\n  config:\n    mode: !!js process.env.MODE  # why\n",
    "- {id: tool-web, disabled: true}\n",
    "- insert:\n    - id: mine\n      name: /home/dev/mine.js\n",
    "- id: system-prompt\n  config:\n    personaPrefix: |\n      - id: closeout\n      中文\n",
]
FILES = [
    "# Your patch layer\n[]\n",
    "[]",
    "[] # nothing yet\n",
    "---\n- id: a\n  disabled: true\n",
    "  - id: a\n    disabled: true\n",
    "- id: a\n  disabled: true",
    '[{"id": "a", "disabled": true}]',
    '[\n  {"id": "a", "disabled": true},\n]\n',
    "- &off {id: a, disabled: true}\n- *off\n",
]


@pytest.mark.parametrize("text", FILES)
def test_the_row_goes_in_once_and_comes_out_clean(text):
    added = patch.with_row(text, ROW)

    assert patch.our_row(added) == ROW
    assert patch.with_row(added, ROW) == added
    assert patch.our_row(patch.with_row(added, OTHER)) == OTHER
    assert patch.without_row(added) == text


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.sampled_from(PIECES)))
def test_what_the_user_writes_before_and_after_it_stays(before, after):
    above, below = PIECES[2] + "".join(before), "".join(after)

    edited = patch.with_row(patch.with_row(above, OTHER) + below, ROW)

    assert edited.startswith(above) and edited.endswith(below)
    assert patch.without_row(edited) == above + below


@pytest.mark.parametrize("text", ["", "# only a comment\n", "# no line end"])
def test_a_file_is_never_left_without_a_list(text):
    assert patch.without_row(patch.with_row(text, ROW)).split("\n").count("[]") == 1


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            "- insert:\n  - id: closeout\n    name: x\n  # mine\n  - id: b\n    name: y\n",
            "- insert:\n  # mine\n  - id: b\n    name: y\n",
        ),
        ("[{insert: [{id: closeout}, {id: b}]}]", "[{insert: [{id: b}]}]"),
    ],
)
def test_a_row_that_was_moved_among_others_goes_alone(text, left):
    assert patch.without_row(text) == left


@pytest.mark.parametrize("text", ["id: a\n", "- [unclosed\n", "- a\n---\n- b\n", "- a\n...\n"])
def test_a_file_that_cannot_take_a_row_is_refused(text):
    with pytest.raises(patch.PatchError):
        patch.with_row(text, ROW)
