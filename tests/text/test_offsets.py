import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.errors import InvalidInputError
from textseam.text.offsets import OffsetMap, OffsetUnit

ENCODINGS = {
    OffsetUnit.UTF8: ("utf-8", 1),
    OffsetUnit.UTF16: ("utf-16-le", 2),
    OffsetUnit.CODE_POINTS: ("utf-32-le", 4),
}


@given(st.text() | st.text("a\x7f\x80\u07ff\u0800가\uffff\U00010000😀"), st.sampled_from(OffsetUnit))
def test_offsets_agree_with_the_encodings(text, unit):
    encoding, width = ENCODINGS[unit]
    places = list(range(len(text) + 1))
    expected = [len(text[:place].encode(encoding)) // width for place in places]
    offsets = OffsetMap(text, unit)
    assert offsets.to_unit(places).tolist() == expected
    assert offsets.to_code_points(expected).tolist() == places


@pytest.mark.parametrize(("offset", "cause"), [(-1, "outside"), (5, "outside"), (2, "inside a character")])
def test_a_bad_offset_is_named(offset, cause):
    with pytest.raises(InvalidInputError, match=f"entities.span: .*{cause}"):
        OffsetMap("a😀b", OffsetUnit.UTF16).to_code_points([[0, offset]], "entities.span")
