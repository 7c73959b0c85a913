"""GTIA's players, missiles, priorities and timing. Expected values are from the Altirra Hardware Reference Manual."""

import pytest

RED, GREEN, BLUE = 0x34, 0xC2, 0x88


def test_color_write_applies_in_mid_line(chips):
    chips.run_to_beam(20, 65).write_registers(COLBK=RED)
    assert chips.find_color_clocks(20, RED)[0] == 131


@pytest.mark.parametrize(("size", "width"), [(0, 1), (1, 2), (2, 1), (3, 4)])
def test_pmg_size_scales_width(chips, size, width):
    chips.write_registers(HPOSP1=60, GRAFP1=0x81, SIZEP1=size, HPOSM1=150, GRAFM=0x04, SIZEM=size << 2, COLPM1=RED)
    starts = (60, 60 + 7 * width, 150 + width)
    assert chips.find_color_clocks(20, RED) == [start + clock for start in starts for clock in range(width)]


@pytest.mark.parametrize(("cycle", "expected_clocks"), [(28, [184]), (30, [64, 184]), (89, [64, 184]), (90, [64])])
def test_player_moved_in_mid_line_is_retriggered(chips, cycle, expected_clocks):
    chips.write_registers(HPOSP0=64, GRAFP0=0x80, COLPM0=RED).run_to_beam(20, cycle).write_registers(HPOSP0=184)
    assert chips.find_color_clocks(20, RED) == expected_clocks


@pytest.mark.parametrize(("position", "size", "last"), [(72, 0, 97), (74, 0, 98), (87, 2, 221)])
def test_player_resized_in_mid_line_continues_or_locks(chips, position, size, last):
    chips.write_registers(HPOSP0=position, GRAFP0=0xAA, SIZEP0=3, COLPM0=RED).run_to_beam(20, 47).write_registers(
        SIZEP0=size
    )
    assert chips.find_color_clocks(20, RED)[-1] == last


@pytest.mark.parametrize(("dmactl", "vdelay", "lines"), [(0x1C, 0, [40]), (0x0C, 0, [40, 41]), (0x0C, 0x10, [41, 42])])
def test_pmg_dma_loads_player_shape(chips, dmactl, vdelay, lines):
    chips.core.poke(0x1400 + 40 if dmactl & 0x10 else 0x1200 + 20, 0x80)
    chips.write_registers(PMBASE=0x10, DMACTL=dmactl, GRACTL=3, VDELAY=vdelay, HPOSP0=100, COLPM0=RED)
    assert [line for line in range(38, 45) if chips.find_color_clocks(line, RED)] == lines


def test_phantom_fetch_loads_instruction_as_missile_shape(chips):
    chips.set_display(0x0E, 0x02, GRACTL=1, HPOSM0=40, COLPM0=RED)
    assert chips.find_color_clocks(9, RED) == [40]


@pytest.mark.parametrize(
    ("prior", "player", "field", "color"),
    [
        (1, 3, 0x55, RED),
        (2, 0, 0x55, RED),
        (2, 3, 0x55, GREEN),
        (4, 0, 0xFF, GREEN),
        (8, 0, 0x55, GREEN),
        (8, 0, 0xFF, RED),
        (0, 0, 0x55, RED | GREEN),
        (5, 0, 0x55, 0),
    ],
)
def test_prior_selects_player_or_playfield(chips, prior, player, field, color):
    chips.set_display(0x0E, data=bytes([field]), COLPF0=GREEN, COLPF2=GREEN, COLBK=BLUE, PRIOR=prior)
    chips.write_registers(**{f"HPOSP{player}": 48, f"GRAFP{player}": 0xFF, f"COLPM{player}": RED})
    assert chips.read_pixels(8)[96] == color


@pytest.mark.parametrize(("prior", "color"), [(0x01, RED), (0x21, RED | GREEN), (0x11, GREEN)])
def test_prior_resolves_missile_over_player(chips, prior, color):
    chips.write_registers(
        HPOSM0=80, GRAFM=3, HPOSP1=81, GRAFP1=0x80, COLPM0=RED, COLPM1=GREEN, COLPF3=BLUE, PRIOR=prior
    )
    assert chips.read_pixels(20)[160:164:2] == bytes([BLUE if prior & 0x10 else RED, color])


def test_collision_registers_latch_until_hitclr(chips):
    chips.set_display(0x0E, data=b"\xaa", HPOSP0=48, GRAFP0=0x80, HPOSP2=48, GRAFP2=0x80, HPOSM3=48, GRAFM=0x80)

    def read_collisions(chips):
        return [chips[name] for name in ("P0PF", "P1PF", "M3PF", "P0PL", "P2PL", "M3PL")]

    assert read_collisions(chips.run_to_beam(8, 20)) == [0] * 6
    assert read_collisions(chips.run_to_beam(8, 40)) == [2, 0, 2, 4, 1, 5]
    assert read_collisions(chips.write_registers(HITCLR=0)) == [0] * 6


@pytest.mark.parametrize(("position", "hit"), [(33, 0), (34, 2), (221, 2), (222, 0)])
def test_collisions_are_ignored_in_horizontal_blank(chips, position, hit):
    assert (
        chips.write_registers(HPOSP0=position, HPOSP1=position, GRAFP0=0x80, GRAFP1=0x80).run_to_beam(20, 0)["P0PL"]
        == hit
    )


@pytest.mark.parametrize(("prior", "clock", "pixels"), [(0x40, 48, "81 86"), (0x80, 49, "34 c2"), (0xC0, 48, "90 e0")])
def test_gtia_mode_widens_pixels(chips, prior, clock, pixels):
    chips.set_display(0x0F, data=b"\x16", PRIOR=prior, COLBK=0x80, COLPM1=RED, COLPF2=GREEN)
    assert chips.read_pixels(8)[2 * clock :][:8] == b"".join(bytes([pixel]) * 4 for pixel in bytes.fromhex(pixels))


@pytest.mark.parametrize(("cycle", "hits"), [(15, 0x04), (16, 0x0F)])
def test_gtia_mode_past_horizontal_blank_disables_hires(chips, cycle, hits):
    chips.set_display(0x0F, data=b"\xe4" * 40, PRIOR=0x80, HPOSP0=128, GRAFP0=0xFF).run_to_beam(
        8, cycle
    ).write_registers(PRIOR=0)
    assert chips.run_to_beam(9, 0)["P0PF"] == hits


def test_trigger_latch_holds_press(chips):
    chips.write_registers(GRACTL=4).core.set_joystick(0, 0, True)
    chips.core.set_joystick(0, 0, False)
    assert (chips["TRIG0"], chips.write_registers(GRACTL=0)["TRIG0"]) == (0, 1)
