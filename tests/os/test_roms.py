"""The files in roms/ match their sources in asm/."""

import pytest

from retrokit.errors import InputError
from retrokit.program import Segment
from tools.build_roms import ROM_DIRECTORY, build_rom_image, get_rom_builders


@pytest.mark.parametrize("name", get_rom_builders())
def test_rom_matches_source(name):
    is_fresh = (ROM_DIRECTORY / name).is_file() and (ROM_DIRECTORY / name).read_bytes() == get_rom_builders()[name]()
    assert is_fresh, f"roms/{name} is stale: run `python -m tools.build_roms`"


def test_rom_directory_has_only_built_files():
    files = {path.name for path in ROM_DIRECTORY.iterdir() if path.suffix in (".rom", ".xex")}
    assert files <= set(get_rom_builders())


@pytest.mark.parametrize(
    ("segments", "cause"),
    [
        ([Segment(0xC000, b"abc"), Segment(0xC002, b"d")], r"before \$C002 runs on to \$C002"),
        ([Segment(0xC00F, b"ab")], r"at \$C00F ends outside"),
    ],
)
def test_rom_builder_rejects_invalid_segments(segments, cause):
    with pytest.raises(InputError, match=cause):
        build_rom_image(segments, range(0xC000, 0xC010))
