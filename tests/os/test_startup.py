"""Cold start, warm start, and the state in which they leave the machine."""

import pytest

from retrokit import Atari
from retrokit.resources import ROM_DIRECTORY

AFTER_COLD_START = {
    "WARMST": 0, "COLDST": 0, "BOOTQ": 0, "NGFLAG": 1, "TRAMSZ": 0, "APPMHI": 0, "CRITIC": 0, "CKEY": 0,
    "PUPBT1": 0x5C, "PUPBT2": 0x93, "PUPBT3": 0x25, "GINTLK": 0, "BASICF": 1,
    "RAMSIZ": 0xC0, "RAMTOP": 0xC0, "MEMLO": 0x0700, "MEMTOP": 0xBC1F, "SDLSTL": 0xBC20, "SAVMSC": 0xBC40,
    "POKMSK": 0xC0, "SSKCTL": 3, "SOUNDR": 3, "DSCTLN": 128, "DSKTIM": 160, "PTIMOT": 30, "CBAUDL": 0xCC, "CBAUDH": 5,
    "SDMCTL": 0x22, "GPRIOR": 0, "CHBAS": 0xE0, "CHSALT": 0xCC, "CHACT": 2, "DRKMSK": 0xFE, "COLRSH": 0, "ATRACT": 0,
    "COLOR0": 0x28, "COLOR1": 0xCA, "COLOR2": 0x94, "COLOR3": 0x46, "COLOR4": 0, "PCOLR0": 0,
    "LMARGN": 2, "RMARGN": 39, "ROWCRS": 0, "COLCRS": 2, "DINDEX": 0, "BOTSCR": 24, "CRSINH": 0, "FINE": 0,
    "CH": 0xFF, "SHFLOK": 0x40, "INVFLG": 0, "NOCLIK": 0, "HELPFG": 0, "KEYDIS": 0, "SSFLAG": 0, "DSPFLG": 0,
    "STICK0": 15, "STICK1": 15, "STRIG0": 1, "STRIG1": 1, "PTRIG0": 1, "PADDL0": 228, "PORTB": 0xFF,
}  # fmt: skip


def test_cold_start_sets_the_documented_variables(make_system):
    system = make_system(None)
    assert {name: system[name] for name in AFTER_COLD_START} == AFTER_COLD_START


@pytest.mark.parametrize(("tv", "expected"), [("pal", [1, 40, 5]), ("ntsc", [0, 48, 6])])
def test_key_repeat_depends_on_video_standard(make_system, tv, expected):
    assert make_system(tv=tv).get("PALNTS", "KRPDEL", "KEYREP") == expected


def test_resident_handlers_are_listed_and_only_the_editor_is_open(system):
    assert system["HATABS"] == b"P\x30\xe4C\x40\xe4E\x00\xe4S\x10\xe4K\x20\xe4".ljust(35, b"\0")
    assert system.memory[0x340:0x3C0:16] == b"\x06" + b"\xff" * 7
    assert system.memory.word("ICPTL") == system.memory.word(0xE406)


def test_jump_table_holds_jumps_into_the_rom(system):
    entries = [*range(0xE40C, 0xE450, 16), *range(0xE450, 0xE48F, 3)]
    assert all(system.memory[entry] == 0x4C and system.memory.word(entry + 1) >= 0xC000 for entry in entries)
    assert system.memory[0xE4C0] == 0x60


def test_entry_points_lead_to_the_addresses_that_programs_also_call(system):
    def get_jump_target(address):
        return get_jump_target(system.memory.word(address + 1)) if system[address] == 0x4C else address

    unofficial = {
        "SYSVBV": 0xC0E2, "SETVBV": 0xC272, "XITVBV": 0xC28A, "WARMSV": 0xC290, "COLDSV": 0xC2C8,
        "DISKIV": 0xC6A3, "SIOV": 0xC933,
    }  # fmt: skip
    assert [name for name, at in unofficial.items() if get_jump_target(at) != get_jump_target(system.names[name])] == []
    routines = {0xE404: 0xF24A, 0xE406: 0xF2B0, 0xE410: 0xEF8E, 0xE414: 0xF180, 0xE416: 0xF1A4, 0xE41A: 0xF9AF}
    assert [system.memory.word(entry) + 1 for entry in routines] == [get_jump_target(at) for at in routines.values()]


@pytest.mark.parametrize("memory", [64, 128, 320])
def test_program_starts_within_a_third_of_a_second(make_system, memory):
    assert make_system(memory=memory).frame <= 16


def test_cold_start_clears_all_memory(system):
    system.memory[0x80] = b"\xaa" * 0x80
    system.memory[0x480] = b"\xaa" * (0xBC00 - 0x480)
    system.start("COLDSV")
    system.run_until(system.names["SIOV"])
    assert not any(system.memory[0x80:0x100] + system.memory[0x480:0xBC20])


def test_reset_keeps_the_program_and_restores_the_system(make_system):
    system = make_system()
    system.open_graphics_mode(8)
    system.set(DOSVEC=system.names["returned"], LMARGN=0, VVBLKD=0xE462, MEMLO=0x2000, CHBAS=0x40, NOCLIK=1, APPMHI=9)
    for address in (0x80, 0xFF, 0x480, 0x700, 0x9000):
        system.memory[address] = 0x77
    system.reset()
    system.finish()
    assert system.get("WARMST", "LMARGN", "MEMLO", "CHBAS", "NOCLIK", "DINDEX") == [0xFF, 2, 0x700, 0xE0, 0, 0]
    assert system.get(0x80, 0xFF, 0x480, 0x700, 0x9000, "APPMHI") == [0x77] * 5 + [9]
    assert system.memory[0x3A0] == 0xFF
    assert system["VVBLKD"] == system.memory.word(0xE463)


def test_warmsv_calls_dosini_and_casini_then_leaves_through_dosvec(system):
    labels = system.install("disk inc $80\n rts\ntape inc $81\n rts")
    system.set(BOOTQ=3, DOSINI=labels["disk"], CASINI=labels["tape"], DOSVEC=system.names["returned"])
    system.call_routine("WARMSV")
    assert system.get(0x80, 0x81, "WARMST") == [1, 1, 0xFF]


@pytest.mark.parametrize("corruption", [{"COLDST": 1}, {"PUPBT2": 0}, {"GINTLK": 1}])
def test_reset_becomes_a_cold_start(system, corruption):
    system.memory[0x5000] = 0x77
    system.set(**corruption)
    system.reset()
    system.run_until(system.names["SIOV"])
    assert system.get("WARMST", 0x5000) == [0, 0]


def test_reset_restores_hardware_defaults(system):
    labels = system.install(
        "hide sei\n mva #0 NMIEN\n mva #$AF AUDC1\n mva #$80 HPOSP0\n mva #$FE PORTB\nstay jmp stay"
    )
    system.set(DOSVEC=system.names["returned"])
    system.start(labels["hide"])
    system.run(1)
    system.reset()
    system.finish()
    registers = system.core.chip_registers()
    assert (system["PORTB"], registers["pokey"]["audc1"], registers["gtia"]["hposp0"]) == (0xFF, 0, 0)


@pytest.mark.parametrize("entry", ["BLKBDV", "PUPDIV"])
def test_idle_loop_keeps_screen_and_interrupts_enabled(system, entry):
    system.print(b"GOODBYE")
    system.start(entry)
    before = system.memory[0x14]
    assert system.read_text_rows() == ["  GOODBYE"]
    assert system.memory[0x14] > before


def test_program_exit_keeps_screen_visible(assemble):
    source = """
start   mva #CIO_PUT_RECORD ICCOM
        mwa #text ICBAL
        mwa #4 ICBLL
        ldx #0
        jmp CIOV
text    dta c'DONE'
"""
    atari = Atari(assemble(source))
    atari.run(5)
    assert (atari.status, atari.screen.text()[0].strip()) == ("ended", "DONE")


def test_self_test_banks_in_and_passes(system):
    system.start("SLFTSV")
    system.run_until(lambda: "RAM IS" in "".join(system.screen.text()))
    rows = system.read_text_rows()
    assert (rows[0], rows[-1], system["PORTB"]) == ("  RETROKIT SELF TEST", "  RAM IS GOOD", 0x7F)


def test_basic_slot_shows_rom_when_switched_on(system):
    system.memory[0xA000] = 0
    system.call_routine(system.install("on mva #$FD PORTB\n mva #0 $A000\n rts")["on"])
    assert system.read_bytes(0xA000, 8) == (ROM_DIRECTORY / "basic.rom").read_bytes()[:8]


def test_reset_leaves_disabled_basic_off(system):
    system.set(BASICF=0, DOSVEC=system.names["returned"])
    system.reset()
    system.finish()
    assert system.get("PORTB", "RAMTOP") == [0xFF, 0xC0]
