"""Formats hardware state: chip registers, the display list, players and missiles, and collisions."""

from collections.abc import Callable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from retrokit.debugger.inspector import Inspector
from retrokit.harness.video.display_list import DisplayListInstruction, decode_display_list
from retrokit.harness.video.sprites import PMG_WIDTHS, Sprite, get_pmg_layout, read_collisions, read_sprites
from retrokit.isa import Access
from retrokit.machine.antic.modes import DLI_BIT, HORIZONTAL_SCROLL_BIT, JUMP_MODE, LMS_BIT, VERTICAL_SCROLL_BIT
from retrokit.machine.core import Core
from retrokit.system_symbols import find_register_name, load_system_symbols

CHIP_NAMES = ("antic", "gtia", "pokey", "pia")
NO_DISPLAY_LIST_MESSAGE = "ANTIC is fetching no display list: bit 5 of DMACTL is clear."

_READABLE_REGISTERS = {
    "antic": ("vcount", "nmist"),
    "gtia": ("trig0", "trig1", "consol"),
    "pokey": ("kbcode", "irqst", "skstat", "random", "pot0", "pot1", "pot2", "pot3"),
    "pia": ("porta", "portb"),
}
_HUES = "grey gold orange red-orange pink purple violet blue blue sky-blue turquoise teal green lime olive amber"
_DISTORTIONS = ("5- and 17-bit noise", "5-bit buzz", "5- and 4-bit buzz", "5-bit buzz", "17-bit noise", "pure tone")
_IRQ_NAMES = "timer 1,timer 2,timer 4,serial done,serial out,serial in,key,Break"
_MAX_SHAPE_ROW_COUNT = 32


def _make_bit_formatter(names: str, is_active_low: bool = False) -> Callable[[int], str]:
    """Return a function that lists the active bits of a value. `names` is comma-separated, starting at bit 0."""
    return lambda value: ", ".join(
        name for bit, name in enumerate(names.split(",")) if name and value >> bit & 1 != is_active_low
    )


def _join_parts(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def format_waveform(control: int) -> str:
    """Return the waveform that the AUDC value `control` selects."""
    return "level only" if control & 0x10 else (*_DISTORTIONS, "4-bit buzz", "pure tone")[control >> 5]


def format_color(code: int) -> str:
    """Return the hue and luminance of the colour `code`."""
    return f"{_HUES.split()[code >> 4]}, luminance {code & 14}"


_REGISTER_FORMATTERS: dict[str, Callable[[int], str]] = {
    "dmactl": lambda value: _join_parts(
        f"{('no', 'narrow', 'normal', 'wide')[value & 3]} playfield",
        _make_bit_formatter(",,missiles,players,one-line objects,display list")(value),
    ),
    "chactl": _make_bit_formatter("blank,inverse,upside down"),
    **dict.fromkeys(("nmien", "nmist"), _make_bit_formatter(",,,,,,VBI,DLI")),
    **dict.fromkeys(("pmbase", "chbase"), lambda value: f"at ${value << 8:04X}"),
    "col": format_color,
    "sizep": lambda value: f"width {PMG_WIDTHS[value & 3]}",
    "prior": lambda value: _join_parts(
        f"priority {value & 15}",
        _make_bit_formatter(",,,,fifth player,mixed colours")(value),
        ("", "16 shades", "9 colours", "16 hues")[value >> 6],
    ),
    "gractl": _make_bit_formatter("missiles,players,latched triggers"),
    "consol (read)": _make_bit_formatter("Start,Select,Option", is_active_low=True),
    "trig": lambda value: "" if value & 1 else "pressed",
    "audctl": _make_bit_formatter(
        "15 kHz,filter on 2,filter on 1,3 and 4 joined,1 and 2 joined,3 at 1.79 MHz,1 at 1.79 MHz,9-bit noise"
    ),
    "audc": lambda value: f"{format_waveform(value)}, volume {value & 15}" if value & 15 else "silent",
    "irqen": _make_bit_formatter(_IRQ_NAMES),
    "irqst": _make_bit_formatter(_IRQ_NAMES, is_active_low=True),
    "porta (read)": _make_bit_formatter("1 up,1 down,1 left,1 right,2 up,2 down,2 left,2 right", is_active_low=True),
    "portb (read)": lambda value: _join_parts(
        "OS on" if value & 1 else "OS off",
        _make_bit_formatter(",BASIC on,,,,,,self-test on", is_active_low=True)(value),
    ),
}


def _decode_register(name: str, value: int) -> str:
    return next((decode(value) for prefix, decode in _REGISTER_FORMATTERS.items() if name.startswith(prefix)), "")


def format_register_write(address: int, value: int) -> str:
    """Return the name of the hardware register at `address`, the written `value` and its meaning."""
    name = find_register_name(address, Access.WRITE) or f"${address:04X}"
    return f"{name} = ${value:02X}  {_decode_register(name.lower(), value)}".rstrip()


def iter_chip_registers(core: Core, chip: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the formatted value of each register of `chip`: last written values, then read values."""
    read_values = {
        f"{name} (read)": core.peek(load_system_symbols()[name].address) for name in _READABLE_REGISTERS[chip]
    }
    for name, value in (core.chip_registers()[chip] | read_values).items():
        meaning = _decode_register(name, value)
        is_address = name in ("dlist", "dlist_now", "screen_address")
        yield name.upper().replace("(READ)", "(read)"), f"${value:0{4 if is_address else 2}X}  {meaning}".rstrip()


def format_chip_registers(core: Core, chip: str) -> Iterator[str]:
    """Return one line for each register of `chip`."""
    return (f"{name:15}{value}" for name, value in iter_chip_registers(core, chip))


class DisplayListRow(NamedTuple):
    """Consecutive equal instructions of the display list."""

    address: int
    data: bytes  # of one instruction
    scanlines: range
    description: str


def list_display_rows(inspector: Inspector) -> list[DisplayListRow]:
    """Return the display list, with repeated instructions merged into one row."""
    rows = []
    for _, repeated in groupby(
        decode_display_list(inspector.atari.core),
        key=lambda instruction: (instruction.opcode, instruction.operand is not None and instruction.address),
    ):
        first, *others = repeated
        end_scanline = sum(instruction.scanline_count for instruction in (first, *others)) + first.scanline
        data = bytes([first.opcode]) + (b"" if first.operand is None else first.operand.to_bytes(2, "little"))
        description = f"{len(others) + 1} x " * bool(others) + format_display_instruction(inspector, first)
        rows.append(DisplayListRow(first.address, data, range(first.scanline, end_scanline), description))
    return rows


def format_display_list(inspector: Inspector) -> Iterator[str]:
    """Yield the rows of the display list, marking the one at the beam."""
    rows = list_display_rows(inspector)
    yield "  address  bytes     scanlines  instruction" if rows else NO_DISPLAY_LIST_MESSAGE
    for address, data, scanlines, description in rows:
        marker = ">" if inspector.atari.core.scanline in scanlines else " "
        extent = f"{scanlines.start}-{scanlines.stop - 1}"
        yield f"{marker} ${address:04X}    {data.hex(' ').upper():10}{extent:11}{description}"


def format_display_instruction(inspector: Inspector, instruction: DisplayListInstruction) -> str:
    """Return the meaning of the display list `instruction`, with symbolic addresses."""

    def format_address(address: int) -> str:
        name = inspector.symbolizer.find_nearest_name(address)
        return f"${address:04X}" + f" ({name})" * bool(name)

    dli = "DLI" * bool(instruction.opcode & DLI_BIT)
    if not instruction.mode:
        return _join_parts(f"blank {(instruction.opcode >> 4 & 7) + 1}", dli)
    if instruction.mode == JUMP_MODE:
        return _join_parts(
            f"jump to {format_address(instruction.operand or 0)}",
            "wait for the next frame" * bool(instruction.opcode & LMS_BIT),
            dli,
        )
    return _join_parts(
        f"mode {instruction.mode:X}",
        f"{'LMS' if instruction.opcode & LMS_BIT else 'from'} {format_address(instruction.data_address)}",
        "scrolls across" * bool(instruction.opcode & HORIZONTAL_SCROLL_BIT),
        "scrolls down" * bool(instruction.opcode & VERTICAL_SCROLL_BIT),
        dli,
    )


def format_players_and_missiles(core: Core) -> Iterator[str]:
    """Yield the four players side by side, each from its first non-empty row, and then the missiles."""
    sprites = read_sprites(core)
    yield format_pmg_mode(core, sprites)
    columns = [
        [
            player.name,
            f"x {player.position}, width {player.width}",
            f"colour ${player.color:02X}",
            format_vertical_extent(player),
            *(
                f"{row:08b}".translate({48: ".", 49: "#"})
                for row in player.rows.strip(b"\0")[: 1 if player.address is None else _MAX_SHAPE_ROW_COUNT]
            ),
        ]
        for player in sprites[:4]
    ]
    for cells in zip_longest(*columns, fillvalue=""):
        yield "".join(f"{cell:20}" for cell in cells).rstrip()
    for missile in sprites[4:]:
        yield f"{missile.name}: x {missile.position}, width {missile.width}, {format_vertical_extent(missile)}"


def format_pmg_mode(core: Core, sprites: list[Sprite]) -> str:
    """Return the resolution and base address of the `sprites` of `core`, and where their shapes come from."""
    base_address, row_count = get_pmg_layout(core)
    return f"{'One' if row_count == 256 else 'Two'}-line objects at ${base_address:04X}; " + _join_parts(
        f"players from {'GRAFP0 to GRAFP3' if sprites[0].address is None else 'memory'}",
        f"missiles from {'GRAFM' if sprites[-1].address is None else 'memory'}",
    )


def format_vertical_extent(sprite: Sprite) -> str:
    """Return the scanlines on which `sprite` has a shape, or "empty"."""
    scanlines = sprite.scanlines
    return f"scanlines {scanlines[0]}-{scanlines[-1]}" if scanlines else "empty"


def format_collisions(core: Core) -> list[str]:
    """Return one line for each player or missile that has a collision bit set."""
    lines = []
    for sprite in read_sprites(core):
        register, (playfields, players) = f"{sprite.kind[0].upper()}{sprite.number}", read_collisions(core, sprite)
        collisions = [f"playfield {bit}" for bit in range(4) if playfields >> bit & 1]
        collisions += [f"player {bit}" for bit in range(4) if players >> bit & 1]
        if collisions:
            values = f"{register}PF=${playfields:02X} {register}PL=${players:02X}"
            lines.append(f"{sprite.name} has hit {', '.join(collisions)}  ({values})")
    return lines or ["No collisions since HITCLR was last written."]
