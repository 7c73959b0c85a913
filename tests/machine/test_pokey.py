"""Cycle timing of POKEY's timers, noise generator and serial port."""

import pytest


def count_cycles_until(chips, predicate):
    start_cycle = chips.core.cycles
    while not predicate():
        assert chips.run_cycles(1).core.cycles < start_cycle + 1000
    return chips.core.cycles - start_cycle


def count_cycles_to_irq(chips, source):
    chips.write_registers(IRQEN=0).write_registers(IRQEN=source)
    return count_cycles_until(chips, lambda: not chips["IRQST"] & source)


@pytest.mark.parametrize(
    ("registers", "source", "first", "period"),
    [
        ({"AUDCTL": 0x40}, 1, 16, 12),
        ({"AUDCTL": 0x50}, 1, 16, 15),
        ({"AUDCTL": 0x50}, 2, 19, 15),
        ({"AUDCTL": 0x28, "AUDF3": 8}, 4, 19, 15),
        ({"AUDCTL": 0x50, "SKCTL": 0x8B}, 2, 19, 17),  # two-tone mode
    ],
)
def test_fast_timer_has_documented_period(chips, registers, source, first, period):
    chips.write_registers(**{"SKCTL": 3, "AUDF1": 8} | registers).run_to_beam(20, 60).write_registers(
        STIMER=0
    ).run_cycles(4)
    assert (count_cycles_to_irq(chips, source) + 4, count_cycles_to_irq(chips, source)) == (first, period)


@pytest.mark.parametrize(("audctl", "first"), [(0, 25), (1, 84)])
def test_slow_clock_leaves_init_mode_in_mid_period(chips, audctl, first):
    chips.write_registers(AUDCTL=audctl, STIMER=0).run_to_beam(20, 100 if audctl else 60).write_registers(SKCTL=3)
    assert count_cycles_to_irq(chips, 1) == first


def test_random_restarts_from_all_ones(chips):
    assert chips.write_registers(AUDCTL=0x80).run_to_beam(20, 60)["RANDOM"] == 0xFF
    assert chips.write_registers(SKCTL=3).run_cycles(4)["RANDOM"] == 0x1F
    assert chips.run_cycles(511)["RANDOM"] == 0x1F


def test_serial_output_starts_two_cycles_after_clock(chips):
    chips.write_registers(AUDCTL=0x50, AUDF1=20).run_to_beam(20, 60).write_registers(STIMER=0).run_cycles(
        4
    ).write_registers(SKCTL=0).write_registers(SKCTL=0x63, SEROUT=0x55)
    assert count_cycles_until(chips, lambda: chips["IRQST"] & 8) + 4 == 33


def test_serial_port_sends_byte(chips):
    core = chips.write_registers(AUDCTL=0x28, AUDF3=40, SKCTL=0x23, SEROUT=0xA5).core
    core.set_serial_monitoring(True)
    assert chips.run_cycles(1500).core.drain_serial_output() == [(0xA5, 94)]


def test_serial_port_receives_byte(chips):
    core = chips.write_registers(AUDCTL=0x28, AUDF3=40, SKCTL=0x13, IRQEN=0x20).core
    core.queue_serial_input(b"\x3c", 10, 94)
    assert (chips.run_cycles(1000)["SERIN"], chips["IRQST"] & 0x20) == (0x3C, 0)


def test_irq_is_taken_one_instruction_after_cli(chips):
    chips.write_registers(IRQEN=8).run_to_beam(20, 60).start_program(" cli\n nop\n nop\nirq jmp *").core.cpu.p = 4
    assert chips.collect_events(1)[0] == ("IRQ", 20, 64)
