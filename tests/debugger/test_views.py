import pytest
from PIL import Image

PMG_SOURCE = """
      mva #$30 PMBASE
      mva #$3E SDMCTL
      mva #3 GRACTL
      mva #100 HPOSP0
      sta HPOSP1
      sta HPOSM2
      mva #$46 PCOLR0
      mva #$3C $3400+50
      mva #$7E $3400+51
      mva #$FF $3500+51
      mva #$30 $3300+60
      mva #$A8 AUDC1
      jmp *
"""


@pytest.fixture
def pmg_debugger(debug_assembly):
    debugger = debug_assembly(PMG_SOURCE)
    debugger("run 3")
    return debugger


def test_dlist_marks_line_at_beam(debugger):
    assert debugger("run 2", "until dli", "dlist").splitlines()[1:] == [
        "  $2072    F0        8-15       blank 8, DLI",
        "> $2073    70        16-31      2 x blank 8",
        "  $2075    42 7D 20  32-39      mode 2, LMS $207D (TEXT)",
        "  $2078    02        40-55      2 x mode 2, from $20A5 (TEXT+40)",
        "  $207A    41 72 20  56-247     jump to $2072 (LIST), wait for the next frame",
    ]


def test_players_shows_positions_with_shapes(pmg_debugger):
    lines = pmg_debugger("players").splitlines()
    assert [line[:20].strip() for line in lines[1:7]] == [
        *("player 0", "x 100, width 1", "colour $46", "scanlines 50-51", "..####..", ".######."),
    ]
    assert "missile 2: x 100, width 1, scanlines 60-60" in lines


def test_collisions_reflects_collision_registers(pmg_debugger):
    assert "player 0 has hit player 1  (P0PF=$00 P0PL=$02)" in pmg_debugger("collisions")
    assert "No collisions" in pmg_debugger("set HITCLR = 0", "collisions")


def test_chip_commands_decode_registers(pmg_debugger):
    assert "$3E  normal playfield, missiles, players, one-line objects, display list" in pmg_debugger("antic")
    assert "COLPM0         $46  pink, luminance 6" in pmg_debugger("gtia")
    assert "AUDC1          $A8  pure tone, volume 8" in pmg_debugger("pokey")
    assert "$FB  1 left" in pmg_debugger("hold left", "pia")


def test_memory_repeats_from_previous_end(debugger):
    assert debugger("memory text 5").startswith("$207D  28 25 2C 2C 2F  ")
    assert debugger("memory").startswith("$2082  00")


def test_memory_stops_at_end_of_memory(debugger):
    assert len(debugger("memory $FFF0, 64").splitlines()) == 1


def test_memory_accepts_address_expression(debugger):
    assert debugger("until loop", "memory DPEEK(pointer)").startswith("$207D")


def test_list_marks_current_line_with_breakpoints(debugger):
    listing = debugger("break 15", "list")
    assert " >   13  start" in listing
    assert "*    15  " in listing


def test_list_repeats_from_previous_end(debugger):
    assert "  21  loop" in debugger("list", "list")


def test_list_accepts_source_location(debugger):
    assert "inc :cell" in debugger("list macros.asm:3")


def test_disassemble_uses_program_symbols(debugger):
    assert "lda (POINTER),y     ; [$207D] = $28" in debugger("until work+2", "disassemble")


def test_history_shows_interrupt_entry(debugger):
    assert [line[8:24].strip() for line in debugger("until dli", "history 4").splitlines()][:2] == [
        "-- DLI --",
        "$C018  bit NMIST",
    ]


def test_display_shows_value_until_undisplay(debugger):
    assert "turns * 2 = 2 ($02)" in debugger("display turns * 2", "until work")
    assert "turns * 2" not in debugger("undisplay", "step")


def test_image_commands_save_without_moving_machine(debugger, tmp_path):
    assert debugger("run 3", "screen").startswith("HELLO")
    before = debugger("where", "regs")
    for command in ("screen", "timeline"):
        debugger(f"{command} {tmp_path / 'é b.png'}")
        assert len(Image.open(tmp_path / "é b.png").getcolors(1 << 16)) > 2
    assert debugger("regs") == before
