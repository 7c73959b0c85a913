"""Generates seeded random programs that stress the machine: beam races, unusual displays, polling and interrupts.

Run as a script with a seed count, it executes those programs and random bytes; a test does so with bounds checks.
"""

import random
import sys

from retrokit.machine.cartridge_types import CARTRIDGE_TYPES, Cartridge
from retrokit.machine.core import Core, TraceMode

MAIN, NMI, IRQ, DISPLAY_LIST = 0x2000, 0x3000, 0x3400, 0x0800
DISPLAY_PAGES = (
    0x08,
    0x10,
    0x11,
    0x13,
    0x14,
    0x17,
    0x40,
    0x41,
    0x7F,
)  # hold display lists, fonts, PMG data and screens
ADDRESSES = {
    "colours": range(0xD012, 0xD01B),
    "objects": range(0xD000, 0xD012),
    "modes": (0xD01B, 0xD01C, 0xD01D, 0xD01E),
    "antic": (0xD400, 0xD401, 0xD404, 0xD405, 0xD407, 0xD409, 0xD40E, 0xD40F),
    "sync": (0xD40A,),
    "pokey": range(0xD200, 0xD210),
    "banks": (0xD301, 0xD302, 0xD303, 0xD500, 0xD501),
    "memory": [page << 8 | low for page in DISPLAY_PAGES for low in range(8, 256, 7)],
}
LIKELY_VALUES = {0xD400: (0x22, 0x3E, 0x2E, 0x23, 0x3D, 0x26), 0xD407: (0x10,), 0xD409: (0x10, 0x14, 0x40)}
LIKELY_VALUES |= {0xD40E: (0xC0,), 0xD20F: (3, 3, 0x23, 0x13, 0x0B), 0xD20E: (0, 1, 4, 0x38), 0xD01B: (0, 1, 4, 0x31)}
COUNTER = 0x80  # incremented by each NMI


def encode_absolute(opcode, address):
    return bytes([opcode, *address.to_bytes(2, "little")])


def generate_store(rng, address):
    likely_values = LIKELY_VALUES.get(address) if rng.random() < 0.9 else None
    return bytes([0xA9, rng.choice(likely_values or range(256))]) + encode_absolute(0x8D, address)


def generate_action(rng, categories):
    address = rng.choice(ADDRESSES[rng.choice(categories)])
    return rng.choice(
        (
            generate_store(rng, address),
            generate_store(rng, address),
            generate_store(rng, address),
            b"" if address in LIKELY_VALUES else encode_absolute(0xEE, address),  # inc
            encode_absolute(0xAD, address) + bytes([0x65, 0x81, 0x85, 0x81]),  # add the value read to a checksum
            bytes([0xEA] * rng.randrange(4)),
        )
    )


def generate_wait_loop(rng):
    line, sources = rng.randrange(131), rng.choice((0x05, 0x08, 0x30))
    return rng.choice(
        (
            bytes([0xA5, COUNTER, 0xC5, COUNTER, 0xF0, 0xFC]),  # wait for an NMI
            bytes([0xA5, COUNTER, 0xC5, COUNTER, 0x08, 0x58, 0x28, 0xF0, 0xF9]),  # the same, with IRQs enabled briefly
            encode_absolute(0xAD, 0xD40B) + bytes([0xC9, line, rng.choice((0xD0, 0x90)), 0xF9]),  # wait for a scanline
            bytes([0xA2, line]) + encode_absolute(0xEC, 0xD40B) + bytes([0xD0, 0xFB]),
            encode_absolute(0xAD, 0xD40B) + bytes([0x29, 0x0C, 0xD0, 0xF9]),
            encode_absolute(0x8D, 0xD40F)
            + encode_absolute(0x2C, 0xD40F)
            + bytes([rng.choice((0x50, 0x10)), 0xFB]),  # poll NMIST
            encode_absolute(0xAD, 0xD20E) + bytes([0x29, sources, 0xC9, sources, 0xF0, 0xF7]),  # poll IRQST
            bytes([*rng.choice(((0xA2, line, 0xCA), (0xA0, line, 0x88))), 0xD0, 0xFD]),  # delay loop
            bytes([rng.choice((0x58, 0x78))]),  # cli or sei
        )
    )


def generate_display_list(rng):
    code = b""
    for _ in range(rng.randrange(1, 40)):
        mode = rng.choice((0, *range(2, 16)))
        flags = sum(bit for bit in (0x10, 0x20, 0x40, 0x80) if rng.random() < 0.2)
        address = rng.choice(DISPLAY_PAGES) << 8 | rng.randrange(256)
        code += encode_absolute(mode | flags, address) if mode and flags & 0x40 else bytes([mode | flags])
    return code + encode_absolute(rng.choice((0x41, 0x41, 0x41, 0x01, 0xC1)), DISPLAY_LIST)


def create_random_machine(seed):
    """Return a Core with a configuration and a program derived from `seed`."""
    rng = random.Random(seed)
    categories = rng.sample(sorted(ADDRESSES), rng.randrange(1, 5))
    vectors = b"".join(address.to_bytes(2, "little") for address in (NMI, MAIN, IRQ))
    type_id = rng.choice((None, None, *CARTRIDGE_TYPES))
    cartridge = (
        Cartridge(type_id, rng.randbytes(0x2100).ljust(CARTRIDGE_TYPES[type_id].size)[: CARTRIDGE_TYPES[type_id].size])
        if type_id
        else None
    )
    video_standard, memory_kb = rng.choice(("pal", "ntsc")), rng.choice((64, 128, 320, 1088))
    core = Core(
        rng.randbytes(0x3FFA) + vectors, rng.randbytes(0x2000), video_standard, memory_kb, cartridge, seed % 4 == 3
    )
    core.write_memory(0, rng.randbytes(0x8000))
    core.write_memory(0x1000, bytes(rng.choice((0, 0, 0, rng.randrange(256))) for _ in range(0x800)))

    def generate_actions(max_count):
        return b"".join(generate_action(rng, categories) for _ in range(rng.randrange(max_count)))

    setup = b"".join(generate_store(rng, address) for address in (*range(0xD000, 0xD01F), *LIKELY_VALUES))
    setup += b"".join(
        bytes([0xA9, value]) + encode_absolute(0x8D, address)
        for address, value in ((0xD402, 0), (0xD403, DISPLAY_LIST >> 8), (0xD301, 0x7E), (0xD303, 0x3C), (0xD20E, 0))
    )
    loop = b"".join(generate_actions(8) + generate_wait_loop(rng) for _ in range(rng.randrange(1, 8)))
    core.write_memory(MAIN, setup + loop + encode_absolute(0x4C, MAIN + len(setup)))
    core.write_memory(NMI, bytes([0x48, 0xE6, COUNTER]) + generate_actions(5) + bytes([0x68, 0x40]))
    acknowledge = (
        bytes([0xA9, 0]) + encode_absolute(0x8D, 0xD20E) + generate_store(rng, 0xD20E) + encode_absolute(0xAD, 0xD300)
    )
    core.write_memory(IRQ, bytes([0x48]) + acknowledge + bytes([0x68, 0x40]))
    core.write_memory(DISPLAY_LIST, generate_display_list(rng))
    core.queue_serial_input(rng.randbytes(rng.choice((0, 0, 200))), rng.randrange(50_000), rng.randrange(30, 200))
    return core


def run_to_cycle(core, cycle):
    """Run `core` to `cycle` through any stops, discarding its logs."""
    while core.cycles < cycle:
        core.run_until(cycle)
        core.drain_trace()
        core.drain_sound_log()


def run_random_bytes(seed):
    """Execute random bytes and write them to every chip; then import a corrupted saved state and run that."""
    rng, core = random.Random(seed), create_random_machine(seed)
    core.set_sound_logging(True)
    for _ in range(20):
        core.write_memory(0xD000 + rng.randrange(0x600), rng.randbytes(rng.randrange(300)))
        core.cpu.pc, core.cpu.jammed = rng.randrange(0x10000), False
        core.set_trace_mode(rng.choice([*TraceMode, *[TraceMode.OFF] * 5]))
        core.queue_serial_input(rng.randbytes(rng.randrange(80)), 0, rng.randrange(200))
        run_to_cycle(core, core.cycles + rng.randrange(6000))
    saved_values = core.export_state()
    for name, value in rng.sample(sorted(saved_values.items()), 3):
        if isinstance(value, int):
            saved_values[name] = value ^ 1 << rng.randrange(value.bit_length() + 1)
        else:
            saved_values[name] = rng.randbytes(len(value))
    try:
        core.import_state(saved_values)
    except ValueError:
        return
    run_to_cycle(core, core.frame_end(2))


def main():
    seed_count = int(sys.argv[1])
    for seed in range(seed_count):
        core = create_random_machine(seed)
        run_to_cycle(core, core.frame_end(4))
        run_random_bytes(seed)
    print("ran", seed_count)


if __name__ == "__main__":
    main()
