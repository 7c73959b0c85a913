import pytest


def test_find_matches_text_in_both_encodings(debug_assembly):
    debugger = debug_assembly("start jmp *\nplain dta c'ZEBRA'\ncoded dta d'ZEBRA'")
    assert debugger('find "ZEBRA"') == "$2003 (PLAIN): ATASCII\n$2008 (CODED): screen codes\n2 matches."


@pytest.mark.parametrize("pattern", ["$12 $34 $56", "$12, $30 + 4, $56", "$3412 $56"])
def test_find_matches_bytes(debug_assembly, pattern):
    debugger = debug_assembly("start jmp *\ntable .byte $12, $34, $56")
    assert debugger(f"find {pattern}") == "$2003 (TABLE): 18 ($12)\n1 match."


def test_find_changed_compares_with_stop_before_repeated_step(debug_assembly):
    debugger = debug_assembly("start inc $600\n inc $601\n dec $602\n jmp *")
    assert debugger("next 3", "find changed").splitlines() == [
        "$0600: 1 ($01), was 0 ($00)",
        "$0601: 1 ($01), was 0 ($00)",
        "$0602: 255 ($FF), was 0 ($00)",
        "3 matches.",
    ]


def test_find_again_narrows_matches(debug_assembly):
    debugger = debug_assembly("start inc $600\n inc $601\n inc $601\n inc $602\n jmp *")
    output = debugger("next 2", "find increased", "next", "next", "find again increased")
    assert output == "$0601: 2 ($02), was 1 ($01)\n1 match."


@pytest.mark.parametrize("arguments", ["$2000..$2002", "start 3", "$2000, 3"])
def test_dump_saves_range(debug_assembly, tmp_path, arguments):
    debug_assembly("start jmp *")(f'dump "{tmp_path}/a b.bin" {arguments}')
    assert (tmp_path / "a b.bin").read_bytes() == b"\x4c\x00\x20"


def test_dump_replaces_file_only_with_force(debug_assembly, tmp_path):
    debugger, path = debug_assembly("start jmp *"), tmp_path / "notes.txt"
    path.write_bytes(b"notes")
    assert "--force" in debugger(f"dump {path} $2000 1")
    assert path.read_bytes() == b"notes"
    debugger(f"dump {path} $2000 1 --force")
    assert path.read_bytes() == b"\x4c"
