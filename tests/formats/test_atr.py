import pytest

from retrokit.errors import InputError
from retrokit.formats import atr

BOOT_SECTORS = [bytes([number]) * 128 for number in (1, 2, 3)]
DATA_SECTORS = [bytes([number % 251]) * 256 for number in range(4, 721)]
ZEROS = bytes(128)


def make_atr_file(body, sector_size=128, declared_size=None):
    paragraphs = (len(body) if declared_size is None else declared_size) // 16
    size = (paragraphs & 0xFFFF).to_bytes(2, "little") + sector_size.to_bytes(2, "little") + bytes([paragraphs >> 16])
    return atr.MAGIC + size + bytes(9) + body


@pytest.mark.parametrize(
    "boot",
    [b"".join(BOOT_SECTORS), ZEROS.join(BOOT_SECTORS) + ZEROS, b"".join(BOOT_SECTORS) + ZEROS * 3],
    ids=["packed", "each padded", "packed then zeros"],
)
def test_atr_parses_every_double_density_layout(boot):
    body = boot + b"".join(DATA_SECTORS)
    expected = atr.DiskImage(atr.Disk(256, (*BOOT_SECTORS, *DATA_SECTORS)))
    assert atr.parse_atr(make_atr_file(body, 256)) == expected
    assert atr.parse_xfd(body) == expected


@pytest.mark.parametrize(("sector_size", "count"), [(128, 720), (128, 1040), (256, 720), (256, 5000), (512, 64)])
def test_atr_round_trip_preserves_disk(sector_size, count):
    disk = atr.Disk.from_bytes(bytes(range(256)) * 9, sector_size, count)
    assert len(disk.sectors) == count
    assert atr.parse_atr(atr.serialize_atr(disk)) == atr.DiskImage(disk)


def test_atr_zero_fills_missing_sectors_with_notice():
    disk, (notice,) = atr.parse_atr(make_atr_file(b"\1" * 200, declared_size=720 * 128), "short.atr")
    assert len(disk.sectors) == 720
    assert disk.sectors[1] == b"\1" * 72 + bytes(56)
    assert disk.sectors[719] == ZEROS
    assert "short.atr" in notice and "92,160" in notice


def test_atr_keeps_sectors_beyond_declared_size():
    disk, (notice,) = atr.parse_atr(make_atr_file(b"\1" * 1280, declared_size=128))
    assert len(disk.sectors) == 10
    assert "1,280" in notice


@pytest.mark.parametrize(
    ("data", "cause"), [(b"\x96\x02\x80", "truncated"), (make_atr_file(ZEROS, 77), "sector size of 77"), (b"", "96 02")]
)
def test_atr_error_names_corruption(data, cause):
    with pytest.raises(InputError, match=cause):
        atr.parse_atr(data)
