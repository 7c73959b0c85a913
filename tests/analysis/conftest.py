import textwrap

import pytest

from retrokit import Atari, build
from retrokit.analysis.checker.checker import Checker

_FRAME = """\
        icl "atari.asm"
work    = $80
ptr     = $82
flag    = $84
count   = $86
        org $2000
start   {setup}
        mwa #dli VDSLST
        mwa #list SDLSTL
        ldy #<vbi
        ldx #>vbi
        lda #7
        jsr SETVBV
        jsr next_frame
        mva #$C0 NMIEN
main
{main}
        jmp main

next_frame
        lda RTCLOK+2
@       cmp RTCLOK+2
        beq @-
        rts

vbi
{vbi}
        jmp XITVBV

dli
{dli}
        rti

{data}
        .align $400
list
{list}
        .byte $41
        .word list
        run start
"""
_LIST = ".byte $70,$70,$70,$42,$00,$40,2,2,2,$82,2,2,2,2,2,2"


@pytest.fixture
def source(tmp_path):
    """Writes a program around its parts, in which `/` also separates lines and `name:` is a label."""

    def write_source(main="", vbi="", dli="", setup="nop", data="", list=_LIST, name="case.asm"):
        def indent_lines(text):
            parts = (line.strip() for line in text.replace(" / ", "\n").splitlines())
            return textwrap.indent("\n".join(filter(None, parts)), " " * 8)

        parts = {"main": main, "vbi": vbi, "dli": dli, "data": data, "list": list}
        path = tmp_path / name
        path.write_text(
            _FRAME.format(setup=indent_lines(setup).strip(), **{key: indent_lines(text) for key, text in parts.items()})
        )
        return path

    return write_source


@pytest.fixture
def findings(source):
    def collect_findings(frames=30, **parts):
        atari = Atari(build(source(**parts)))
        checker = Checker(atari)
        atari.run(frames)
        return checker.findings

    return collect_findings
