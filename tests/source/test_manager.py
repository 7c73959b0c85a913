import pytest

from retrokit.errors import InputError
from retrokit.source.manager import find_file


@pytest.fixture
def case_variants(write):
    paths = write("Lib.lib", "first"), write("LIB.lib", "second")
    if paths[0].samefile(paths[1]):
        pytest.skip("the file system is case-insensitive")
    return paths


def test_find_file_accepts_windows_spelling(write, tmp_path):
    path = write("Art/Font.fnt", b"\1")
    assert find_file("art\\FONT.FNT", [tmp_path / "missing", tmp_path]).samefile(path)


def test_find_file_prefers_exact_letter_case(case_variants, tmp_path):
    assert find_file("Lib.lib", [tmp_path]) == case_variants[0]


def test_find_file_rejects_ambiguous_name(case_variants, tmp_path):
    with pytest.raises(InputError, match=r"LIB\.lib and Lib\.lib"):
        find_file("lib.lib", [tmp_path])
