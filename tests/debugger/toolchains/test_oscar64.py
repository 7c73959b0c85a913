"""A program with debug information in Oscar64's format."""

import json
import os

import pytest

from retrokit import Atari, build
from retrokit.harness.media import open_program

SOURCE = "int table[2] = {-1, 2};\nint main(void)\n{\n  char count = 9;\n  for (;;)\n    count = twice(count);\n}\n"
CODE = """
        org $2000
startup mwa #$8000 $a1
        jsr main
main    sbw $a1 #1
line4   ldy #0
        mva #9 ($a1),y
line6   jsr twice
        jmp line6
twice   lda ($a1),y
        asl @
        sta ($a1),y
        rts
table   dta a(-1,2)
"""
RECORDED_SOURCE, LIBRARY_SOURCE = r"C:\project\game.c", r"C:\oscar64\include\crt.c"


@pytest.fixture
def binary(write):
    program = build(write("code.asm", CODE))

    def describe_range(start, end, **fields):
        return {"name": start, "start": program.symbols[start], "end": program.symbols[end], **fields}

    main = describe_range("main", "twice", source=RECORDED_SOURCE, line=2, type="NATIVE_CODE")
    document = {
        "memory": [
            describe_range("startup", "main", source=LIBRARY_SOURCE, type="NATIVE_CODE"),
            main,
            describe_range("twice", "table", source=LIBRARY_SOURCE, type="NATIVE_CODE"),
        ],
        "variables": [describe_range("table", "table", typeid=1) | {"end": program.symbols["table"] + 4}],
        "functions": [
            main
            | {
                "lines": [
                    describe_range("line4", "line6", source=RECORDED_SOURCE, line=4),
                    describe_range("line6", "twice", source=RECORDED_SOURCE, line=6),
                ],
                "variables": [
                    {"name": "count", "start": 0, "end": 1, "base": 0xA1, "enter": 4, "leave": 7, "typeid": 2}
                ],
            }
        ],
        "types": [
            {"typeid": 0, "size": 2, "type": "int"},
            {"typeid": 1, "size": 4, "type": "array", "eid": 0},
            {"typeid": 2, "size": 1, "type": "uint"},
        ],
    }
    write("game.c", SOURCE)
    write("game.dbj", json.dumps(document).replace("\\\\", "\\"))  # as Oscar64 writes Windows paths
    return write("game.xex", program.xex)


def test_step_shows_lines_of_moved_project_and_skips_library(attach_debugger, binary):
    debugger = attach_debugger(Atari(binary))
    assert debugger.collect_lines("step", "step", "step") == [
        "int main(void)",
        "char count = 9;",
        "count = twice(count);",
    ]


def test_variables_have_recorded_types(attach_debugger, binary):
    debugger = attach_debugger(Atari(binary))
    debugger("break game.c:6", "continue", "continue")
    assert (debugger("locals"), debugger("globals")) == ("count = 18 ($12)", "TABLE = [-1, 2]")


def test_debug_info_older_than_binary_is_not_loaded(binary):
    os.utime(binary.with_suffix(".dbj"), (0, 0))
    assert "game.dbj is older than game.xex" in open_program(binary).notices[0]


@pytest.mark.parametrize("content", ["", "{", "[]", '{"types": 1}', '{"types": [], "memory": [{}]}'])
def test_damaged_debug_info_is_named(binary, write, content):
    write("game.dbj", content)
    assert "game.dbj: damaged" in open_program(binary).notices[0]
