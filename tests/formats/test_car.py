import pytest

from retrokit.errors import InputError
from retrokit.formats import car

ROM = bytes(range(256)) * 64


def test_car_header_contains_type_and_checksum():
    data = car.serialize_car(2, ROM)
    assert data[:16] == b"CART\0\0\0\2" + (64 * 32640).to_bytes(4) + bytes(4)
    assert car.parse_car(data) == car.CartridgeImage(2, ROM)


@pytest.mark.parametrize(("size", "kind"), [(0x2000, 1), (0x4000, 2)])
def test_car_raw_dump_gets_standard_type(size, kind):
    assert car.parse_car(ROM[:size]).type_id == kind


def test_car_reports_checksum_mismatch():
    assert "checksum" in car.parse_car(car.serialize_car(2, ROM)[:-1] + b"\0").notices[0]


@pytest.mark.parametrize(("data", "cause"), [(b"CART\0\0", "truncated"), (ROM * 2, "8 or 16 KB")])
def test_car_error_names_corruption(data, cause):
    with pytest.raises(InputError, match=cause):
        car.parse_car(data)
