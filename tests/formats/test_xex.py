import pytest

from retrokit.errors import InputError
from retrokit.formats import xex
from retrokit.program import Segment


def test_xex_round_trip_preserves_segments():
    segments = (Segment(0x0700, b"ab"), Segment(0xFFFF, b"c"), Segment(xex.RUNAD, b"\x00\x07"))
    assert xex.parse_xex(xex.serialize_xex(segments)) == (segments, ())
    assert xex.parse_xex(xex.serialize_xex(segments[1:])) == (segments[1:], ())
    assert [xex.find_vector_value(segment, xex.RUNAD) for segment in segments] == [None, None, 0x0700]


def test_xex_accepts_repeated_magic_number():
    single_file = bytes.fromhex("FFFF 0020 0020 60")
    assert xex.parse_xex(single_file * 2).segments == (Segment(0x2000, b"\x60"),) * 2


def test_xex_loads_truncated_last_segment_with_notice():
    segments, notices = xex.parse_xex(bytes.fromhex("FFFF 0020 0F20 4C0020"), "cut.xex")
    assert segments == (Segment(0x2000, bytes.fromhex("4C0020")),)
    assert notices == ("cut.xex: truncated: the segment $2000-$200F has 3 of its 16 bytes",)


@pytest.mark.parametrize("trailing_bytes", [b"\x1a", b"\xff\xff", b"\0\0\0"])
def test_xex_reports_trailing_bytes(trailing_bytes):
    segments, notices = xex.parse_xex(bytes.fromhex("FFFF 0020 0020 60") + trailing_bytes)
    assert segments == (Segment(0x2000, b"\x60"),)
    assert f"{len(trailing_bytes)} extra" in notices[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("0020 0020 60", "does not start with FF FF"),
        ("FFFF", "no segment"),
        ("FFFF 0020 FF1F 60", "before it starts"),
        ("FAFF 0020 0020 60", "SpartaDOS X"),
    ],
)
def test_xex_error_names_corruption(data, cause):
    with pytest.raises(InputError, match=cause):
        xex.parse_xex(bytes.fromhex(data))
