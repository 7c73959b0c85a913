"""Decoding the players and missiles from the chip registers and memory."""

from typing import NamedTuple

from retrokit.machine.core import Core
from retrokit.machine.state import DMACTL_PLAYERS, DMACTL_PMG_MASK, DMACTL_SINGLE_LINE

PMG_WIDTHS = (1, 2, 1, 4)  # color clocks per bit, by the value of a size register
_SCANLINE_COUNT = 256
_FIFTH_PLAYER_BIT = 0x10
_M0PF = 0xD000  # followed by P0PF, M0PL and P0PL, four registers each


class Sprite(NamedTuple):
    """A player or a missile. `rows` holds its shape, with `bit_count` bits in each of 128 or 256 rows."""

    kind: str  # "player" or "missile"
    number: int
    position: int  # the color clock of its left edge
    width: int  # color clocks per bit
    color: int
    bit_count: int
    rows: bytes
    address: int | None  # of `rows`; None if the shape comes from a GRAF register instead of DMA
    delay_lines: int

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def scanlines(self) -> range:
        """The scanlines from the first non-empty row to the last."""
        scale, rows = _SCANLINE_COUNT // len(self.rows), self.rows
        first_row, end_row = len(rows) - len(rows.lstrip(b"\0")), len(rows.rstrip(b"\0"))
        return range(first_row * scale + self.delay_lines, end_row * scale + self.delay_lines)

    def get_row_index(self, scanline: int) -> int:
        """Return the index in `rows` of the row that is displayed on `scanline`."""
        return (scanline - self.delay_lines) * len(self.rows) // _SCANLINE_COUNT

    def covers_pixel(self, color_clock: int, scanline: int) -> bool:
        """Return whether the shape has a set bit at `color_clock` on `scanline`."""
        bit_index = self.bit_count - 1 - (color_clock - self.position) // self.width
        return 0 <= bit_index < self.bit_count and bool(self.rows[self.get_row_index(scanline)] >> bit_index & 1)


def get_pmg_layout(core: Core) -> tuple[int, int]:
    """Return the base address of the player and missile memory of `core`, and the row count of one object."""
    antic = core.chip_registers()["antic"]
    row_count = _SCANLINE_COUNT if antic["dmactl"] & DMACTL_SINGLE_LINE else _SCANLINE_COUNT // 2
    return antic["pmbase"] << 8 & -8 * row_count, row_count


def read_sprites(core: Core) -> list[Sprite]:
    """Return the four players and then the four missiles of `core`."""
    registers, (base_address, row_count) = core.chip_registers(), get_pmg_layout(core)
    dmactl, gtia = registers["antic"]["dmactl"], registers["gtia"]
    delay_bits = gtia["vdelay"] if row_count < _SCANLINE_COUNT else 0

    def read_rows(has_dma: int, index: int, register: str) -> tuple[bytes, int | None]:
        address = base_address + index * row_count
        if has_dma:
            return core.read_antic_memory(address, row_count), address
        return bytes([gtia[register]] * row_count), None

    missile_rows, missile_address = read_rows(dmactl & DMACTL_PMG_MASK and gtia["gractl"] & 1, 3, "grafm")
    players = [
        Sprite(
            "player",
            number,
            gtia[f"hposp{number}"],
            PMG_WIDTHS[gtia[f"sizep{number}"] & 3],
            gtia[f"colpm{number}"],
            8,
            *read_rows(dmactl & DMACTL_PLAYERS and gtia["gractl"] & 2, 4 + number, f"grafp{number}"),
            delay_bits >> 4 + number & 1,
        )
        for number in range(4)
    ]
    missiles = [
        Sprite(
            "missile",
            number,
            gtia[f"hposm{number}"],
            PMG_WIDTHS[gtia["sizem"] >> 2 * number & 3],
            gtia["colpf3" if gtia["prior"] & _FIFTH_PLAYER_BIT else f"colpm{number}"],
            2,
            bytes(row >> 2 * number & 3 for row in missile_rows),
            missile_address,
            delay_bits >> number & 1,
        )
        for number in range(4)
    ]
    return players + missiles


def read_collisions(core: Core, sprite: Sprite) -> tuple[int, int]:
    """Return the bit masks of the playfields and of the players that `sprite` has hit in `core`."""
    address = _M0PF + sprite.number + 4 * (sprite.kind == "player")
    return core.peek(address), core.peek(address + 8)
