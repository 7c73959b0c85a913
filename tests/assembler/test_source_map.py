from pathlib import Path

from retrokit.assembler import assemble_lines
from retrokit.errors import Location
from retrokit.formats import listing
from retrokit.program import RoutineInfo

MAIN = (
    " org $2000\n icl 'macros'\n.proc start\n seq\n outer\n.endp\ntable :3 dta 7\n .var speed .word\n dec ab\nab = 1\n"
)
MACROS = ".macro inner\n inx\n.endm\n.macro outer\n nop\n inner\n.endm\n"


def get_file_and_line(location):
    return Path(location.path).name, location.line


def test_source_map_covers_every_byte(assemble_source, write):
    write("macros.asm", MACROS)
    program = assemble_source(MAIN)
    (segment,) = program.segments
    spans = [program.span_at(segment.address + offset) for offset in range(len(segment.data))]
    assert [span.location.line for span in spans] == [4, 4, 5, 2, 7, 7, 7, 9, 9, 8, 8]
    assert b"".join(span.data for span in program.spans) == segment.data
    assert get_file_and_line(spans[3].location) == ("macros.asm", 2)
    assert [get_file_and_line(caller) for caller in spans[3].callers] == [("main.asm", 5), ("macros.asm", 6)]
    assert (spans[3].is_code, spans[4].is_code) == (True, False)
    assert program.routines == (RoutineInfo("START", 0x2000, 0x2004, "proc"),)
    assert program.variables["speed"][:2] == (0x2009, 2)


def test_source_map_uses_run_address(assemble_source):
    program = assemble_source(" org $80,$3000\n nop")
    assert (program.span_at(0x80).location.line, program.span_at(0x3000)) == (2, None)


def test_source_map_keeps_locations_of_generated_lines():
    first, second = Location("game.qik", 3, 5), Location("game.qik", 9)
    program = assemble_lines([(" org $2000", first), (" mwa #1 $80", first), (" rts", second)])
    assert [span.location for span in program.spans] == [first, second]


def test_listing_contains_files_expansions_and_labels(assemble_source, write, tmp_path):
    write("macros.asm", MACROS)
    text = listing.serialize_listing(assemble_source(MAIN)).decode().replace(str(tmp_path / "x")[:-1], "")
    rows = [" ".join(row.split()) for row in text.splitlines()]
    assert rows[0].startswith("mads ")
    assert rows[1:17] == [
        "Source: main.asm",
        "1 - org $2000",
        "2 - icl 'macros'",
        "3 - .proc start",
        "4 2000 F0 01 seq",
        "5 2002 EA E8 outer",
        "Macro: [Source: macros.asm]",
        "5 2002 EA nop",
        "2 2003 E8 inx",
        "Source: main.asm",
        "6 - .endp",
        "7 2004 07 07 07 table :3 dta 7",
        "8 2009 00 00 .var speed .word",
        "9 2007 C6 01 dec ab",
        "10 - ab = 1",
        "Source: macros.asm",
    ]
    assert "00 2004 TABLE" in rows[rows.index("Label table:") :]
