"""Both stages of the VBI, the frame timers, SETVBV, and interrupt dispatch."""

import pytest

COUNTERS = """
immediate inc $80
        jmp SYSVBV
deferred inc $81
        jmp XITVBV
timer   inc $82
        rts
irq     inc $83
        pla
        rti
dli     inc $84
        rti
"""


def set_vector(system, number, value):
    """The first frame run after this has had its VBI already."""
    system.run_to(system.cycles + 3000 * (system.core.scanline == 248))
    system.call_routine("SETVBV", a=number, x=value >> 8, y=value & 0xFF)


@pytest.fixture
def labels(system):
    """Leaves the machine just before a VBI, so that each frame run from here has one."""
    system.run(1)
    return system.install(COUNTERS)


def test_clock_counts_frames_high_byte_first(system):
    system.run(1)
    system.memory[0x12] = [0, 0xFF, 0xFE]
    system.run(3)
    assert system.read_bytes("RTCLOK", 3) == bytes([1, 0, 1])


def test_vbi_stages_run_once_per_frame(system, labels):
    set_vector(system, 6, labels["immediate"])
    set_vector(system, 7, labels["deferred"])
    system.run(1)
    system.memory[0x80] = [0, 0]
    system.run(10)
    assert system.get(0x80, 0x81) == [10, 10]


@pytest.mark.parametrize("blocker", ["CRITIC", "sei"])
def test_second_stage_waits_for_critical_code(system, labels, blocker):
    system.set(VVBLKI=labels["immediate"], VVBLKD=labels["deferred"], COLOR1=0x36, COLOR4=0x36, CDTMV1=9, CDTMV2=9)
    if blocker == "sei":
        system.cpu.p |= 4
    else:
        system.set(CRITIC=1)
    system.run(5)
    assert system.get(0x80, 0x81, "CDTMV1", "CDTMV2") == [5, 0, 4, 9]
    gtia = system.core.chip_registers()["gtia"]
    assert (gtia["colpf1"], gtia["colbk"]) == (0x36, 0)


def test_vbi_preserves_registers(system, labels):
    system.set(VVBLKI=labels["immediate"], VVBLKD=labels["deferred"])
    cpu = system.cpu
    cpu.a, cpu.x, cpu.y, cpu.p = 1, 2, 3, cpu.p | 0xC9
    before = (cpu.a, cpu.x, cpu.y, cpu.s, cpu.p)
    system.run(3)
    assert (cpu.a, cpu.x, cpu.y, cpu.s, cpu.p) == before


def test_vbi_copies_shadow_registers(system):
    system.memory["PCOLR0"] = range(0x12, 0xA2, 0x10)
    system.set(SDMCTL=0x21, GPRIOR=0x14, CHBAS=0xCC, CHACT=6)
    system.run(2)
    antic, gtia = (system.core.chip_registers()[chip] for chip in ("antic", "gtia"))
    colors = [*(f"colpm{n}" for n in range(4)), *(f"colpf{n}" for n in range(4)), "colbk"]
    assert [gtia[name] for name in colors] == list(range(0x12, 0xA2, 0x10))
    assert [antic["dmactl"], gtia["prior"], antic["chbase"], antic["chactl"]] == [0x21, 0x14, 0xCC, 6]


def test_vbi_copies_controllers_to_shadow_registers(system):
    system.joysticks[0].hold("up", "left", "fire")
    system.joysticks[1].hold("right")
    for number, paddle in enumerate(system.paddles):
        paddle.position = 10 + 50 * number
    system.run(4)
    assert list(system.read_bytes("STICK0", 4)) == [10, 7] * 2
    assert list(system.read_bytes("STRIG0", 4)) == [0, 1] * 2
    assert list(system.read_bytes("PTRIG0", 8)) == [0, 1, 1, 0] * 2
    assert list(system.read_bytes("PADDL0", 8)) == [10, 60, 110, 160] * 2


def test_attract_mode_dims_the_colours_until_a_key(system):
    system.run(1)
    system.memory[0x12] = [0, 0x2F, 0xFF]
    system.set(ATRACT=127, COLOR4=0x0E)
    system.run(2)
    assert system.get("DRKMSK", "COLRSH") == [0xF6, 0x30]
    assert system.core.chip_registers()["gtia"]["colbk"] == 0x36
    system.keyboard.press("a")
    assert system.get("ATRACT", "DRKMSK", "COLRSH") == [0, 0xFE, 0]


@pytest.mark.parametrize("frames", [1, 256, 258])
@pytest.mark.parametrize("timer", [1, 2])
def test_timer_calls_its_routine_once_after_its_frames(system, labels, timer, frames):
    system.set(**{f"CDTMA{timer}": labels["timer"]})
    set_vector(system, timer, frames)
    system.run(frames)
    assert system.get(0x82, f"CDTMV{timer}") == [0, 1]
    system.run(4)
    assert system.get(0x82, f"CDTMV{timer}") == [1, 0]


@pytest.mark.parametrize("timer", [3, 4, 5])
def test_timer_flag_is_set_until_expiry(system, labels, timer):
    set_vector(system, timer, 257)
    system.run(257)
    assert system.get("CDTMF3", "CDTMF4", "CDTMF5") == [0xFF * (timer == number) for number in (3, 4, 5)]
    system.run(1)
    assert system.get(f"CDTMF{timer}", f"CDTMV{timer}") == [0, 0]


def test_setvbv_updates_vector_atomically(system):
    labels = system.install("""
        org $3000
old     jmp SYSVBV
        org $3080
        jmp torn
        org $3100
torn    inc $80
        jmp SYSVBV
        org $3180
new     jmp SYSVBV
""")
    system.set(VVBLKI=labels["old"])
    system.run(2)
    start, vbi = system.snapshot(), system.core.frame_end(1)
    for lead in range(0, 400, 3):
        system.restore(start)
        system.run_to(vbi - lead)
        set_vector(system, 6, labels["new"])
        system.run(1)
        assert system.get(0x80, "VVBLKI") == [0, labels["new"]]


def test_dli_goes_through_vdslst(system, labels):
    system.set(VDSLST=labels["dli"])
    system.memory[system["SDLSTL"] + 10] |= 0x80
    system.set(NMIEN=0xC0)
    system.run(4)
    assert system.memory[0x84] == 4


@pytest.mark.parametrize(("vector", "bit"), [("VTIMR1", 1), ("VTIMR2", 2), ("VTIMR4", 4)])
def test_pokey_timer_goes_through_its_vector(system, labels, vector, bit):
    system.set(**{vector: labels["irq"]}, AUDCTL=1, AUDF1=155, AUDF2=155, AUDF4=155, STIMER=0)
    system.set(POKMSK=0xC0 | bit, IRQEN=0xC0 | bit)
    system.cpu.x = 0x55
    system.run(10)
    assert system.memory[0x83] in (19, 20)  # every 156 scanlines
    assert system.cpu.x == 0x55


@pytest.mark.parametrize(("vector", "key"), [("VKEYBD", "a"), ("BRKKY", "break")])
def test_key_goes_through_its_vector(system, labels, vector, key):
    system.set(**{vector: labels["irq"]})
    system.keyboard.press(key)
    assert system.memory[0x83] == 1


def test_brk_goes_through_vbreak_and_is_harmless_by_default(system):
    labels = system.install("code brk\n nop\n rts\nhandler inc $83\n pla\n rti")
    assert system.call_routine(labels["code"], a=1, x=2, y=3)[:3] == (1, 2, 3)
    system.set(VBREAK=labels["handler"])
    assert system.call_routine(labels["code"], a=1, x=2, y=3)[:3] == (1, 2, 3)
    assert system.memory[0x83] == 1


def test_irq_dispatches_through_vimirq(system):
    hook = system.install(f"hook inc $83\n jmp {system['VIMIRQ']}")["hook"]
    system.set(VIMIRQ=hook)
    system.keyboard.press("a")
    assert system.get(0x83, "CH") == [1, 0x3F]


def test_intinv_switches_the_vbi_back_on(system):
    system.set(NMIEN=0)
    system.run(2)
    stopped = system[0x14]
    system.call_routine("INTINV")
    system.run(3)
    assert system[0x14] > stopped
