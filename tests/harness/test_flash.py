"""Flash cartridges: the commands of the AMD and SST data sheets, and the saves that they produce."""

import pytest

from retrokit import Atari
from retrokit.errors import InputError
from retrokit.formats import car
from tests.support.flash_cartridge import FILL_BYTE, create_rom, write_saving_game

SIC_TYPE_IDS = (54, 55, 56)
# By type: the manufacturer and device IDs, and the sector size.
CHIPS = {
    41: (0x01, 0x20, 0x4000),
    42: (0x01, 0xA4, 0x10000),
    54: (0x01, 0x20, 0x4000),
    55: (0xBF, 0xB6, 0x1000),
    56: (0x01, 0xA4, 0x10000),
    110: (0xBF, 0xB7, 0x1000),
    112: (0xBF, 0xB7, 0x1000),
}
SAVE_OFFSET = 0x7000


class FlashClient:
    """Accesses the flash of a cartridge of `type_id` by image offset, through the CPU's window."""

    def __init__(self, type_id, sic_control=0xA0):
        self.atari = Atari(car.serialize_car(type_id, create_rom(type_id)))
        self._is_sic, self._sic_control = type_id in SIC_TYPE_IDS, sic_control

    def select_offset(self, offset):
        if self._is_sic:
            self.atari.memory[0xD500] = self._sic_control | offset >> 14
            return 0x8000 | offset & 0x3FFF
        self.atari.memory[0xD500 | offset >> 13] = 0
        return 0xA000 | offset & 0x1FFF

    def read_byte(self, offset):
        return self.atari.memory[self.select_offset(offset)]

    def write_byte(self, offset, value):
        self.atari.memory[self.select_offset(offset)] = value

    def send_command(self, command, offset=0x5555, chip_offset=0):
        for target, value in ((0x5555, 0xAA), (0x2AAA, 0x55), (offset, command)):
            self.write_byte(chip_offset + target, value)

    def program_byte(self, offset, value):
        self.send_command(0xA0, chip_offset=offset & 0x80000)
        self.write_byte(offset, value)


@pytest.mark.parametrize("type_id", CHIPS)
def test_program_command_clears_bits_of_one_byte(type_id):
    client = FlashClient(type_id)
    client.program_byte(0x11234, 0x4A)
    client.write_byte(0x11235, 0)
    assert [client.read_byte(offset) for offset in (0x11233, 0x11234, 0x11235)] == [FILL_BYTE, 0x42, FILL_BYTE]


@pytest.mark.parametrize("type_id", CHIPS)
def test_sector_erase_sets_exactly_one_sector(type_id):
    client, sector_size = FlashClient(type_id), CHIPS[type_id][2]
    client.send_command(0x80)
    client.send_command(0x30, 0x10123)
    rom = create_rom(type_id)
    assert (
        client.atari.core.flash_image.get_content()
        == rom[:0x10000] + b"\xff" * sector_size + rom[0x10000 + sector_size :]
    )
    assert client.read_byte(0x10123) == 0xFF


def test_chip_erase_leaves_other_chip():
    client = FlashClient(75)
    client.send_command(0x80, chip_offset=0x80000)
    client.send_command(0x10, chip_offset=0x80000)
    assert client.atari.core.flash_image.get_content() == create_rom(75)[:0x80000] + b"\xff" * 0x80000


@pytest.mark.parametrize("type_id", CHIPS)
def test_identify_command_shows_ids_until_reset(type_id):
    client = FlashClient(type_id)
    client.send_command(0x90)
    assert (client.read_byte(0), client.read_byte(1)) == CHIPS[type_id][:2]
    client.write_byte(0, 0xF0)
    assert client.read_byte(0) == 0x60


def test_wrong_unlock_address_cancels_command():
    client = FlashClient(41)
    for offset, value in ((0x5555, 0xAA), (0x2AAB, 0x55), (0x5555, 0xA0), (0x100, 0)):
        client.write_byte(offset, value)
    assert client.read_byte(0x100) == FILL_BYTE


def test_sic_flash_ignores_commands_without_write_enable():
    client = FlashClient(56, sic_control=0x20)
    client.program_byte(0x100, 0)
    assert client.read_byte(0x100) == FILL_BYTE


def test_saved_state_keeps_flash_and_pending_command(tmp_path):
    client, other = FlashClient(42), FlashClient(42)
    client.program_byte(0xC0100, 0x11)
    client.send_command(0xA0)
    client.atari.save_state(tmp_path / "state")
    other.program_byte(0x300, 0)
    other.atari.load_state(tmp_path / "state")
    other.write_byte(0x200, 0x22)
    assert [other.read_byte(offset) for offset in (0xC0100, 0x200, 0x300)] == [0x11, 0x22, FILL_BYTE]


@pytest.fixture
def start_game(tmp_path):
    """Return a function that starts `SAVING_GAME` with its saves in `tmp_path / "saves"`."""
    path = write_saving_game(tmp_path)
    (tmp_path / "saves").mkdir()

    def start_atari(**options):
        atari = Atari(path, folder=tmp_path / "saves", notify=lambda _: None, **options)
        atari.run(20)
        return atari

    return start_atari


def save_game(atari):
    for value in (16, 0):
        atari.controls["stick1"] = value
        atari.run()


def read_saves(tmp_path):
    """Return the number of saves in each file, by whether it is a backup."""
    return {
        "backup" in path.name: car.parse_car(path.read_bytes()).rom[SAVE_OFFSET:].index(FILL_BYTE)
        for path in (tmp_path / "saves").glob("*.car")
    }


def test_next_run_continues_from_saved_flash(start_game, tmp_path):
    original = (tmp_path / "game.car").read_bytes()
    for save_count in range(3):
        atari = start_game()
        assert atari.memory[0x80] == save_count
        save_game(atari)
    assert read_saves(tmp_path) == {False: 3}
    assert (tmp_path / "game.car").read_bytes() == original


def test_seek_restores_flash_without_writing_to_host(start_game, tmp_path):
    atari = start_game()
    atari.history.keep()
    save_game(atari)
    cycle = atari.cycles
    save_game(atari)
    atari.history.seek(cycle)
    assert atari.core.flash_image.get_content()[SAVE_OFFSET:].index(FILL_BYTE) == 1
    assert read_saves(tmp_path) == {False: 2}
    atari.run(10)
    assert (atari.memory[0x80], read_saves(tmp_path)) == (2, {False: 2})


def test_save_after_restore_backs_up_newer_saves(start_game, tmp_path):
    atari = start_game()
    snapshot = atari.snapshot()
    save_game(atari)
    save_game(atari)
    atari.restore(snapshot)
    save_game(atari)
    assert read_saves(tmp_path) == {False: 1, True: 2}


def test_second_instance_backs_up_saves_of_first(start_game, tmp_path):
    first, second = start_game(), start_game()
    save_game(first)
    save_game(first)
    save_game(second)
    assert read_saves(tmp_path) == {False: 1, True: 2}


@pytest.mark.parametrize("earlier_save_count", [0, 1])
def test_replay_uses_recorded_flash_and_never_writes(start_game, tmp_path, earlier_save_count):
    for _ in range(earlier_save_count):
        save_game(start_game())
    atari = start_game()
    save_game(atari)
    atari.save_input(tmp_path / "recording")
    save_game(atari)
    replay = start_game(replay=tmp_path / "recording")
    replay.run(10)
    assert (replay.memory[0x80], replay.history.divergence_frame) == (earlier_save_count + 1, None)
    assert read_saves(tmp_path) == {False: earlier_save_count + 2}


def test_saved_state_from_before_saves_loads_original_flash(start_game, tmp_path):
    atari = start_game()
    atari.save_state(tmp_path / "state")
    save_game(atari)
    atari = start_game()
    atari.load_state(tmp_path / "state")
    atari.memory[0xD500] = atari.memory[0xD503] = 0
    assert atari.memory[0xB000] == FILL_BYTE


def test_frame_skip_rerun_sees_flash_before_write(start_game):
    """A long run that stops early is repeated from its start, to render it."""
    atari = start_game()
    atari.run(200)
    atari.controls["stick1"] = 16
    core = atari.core
    core.cpu.pc = 0x600
    core.set_trap(0x600 + core.read_memory(0x600, 0x100).index(b"\x99\x00\xb0") + 3)
    core.run_until(core.frame_end(100))
    assert (core.peek(0x80), core.peek(0xB001)) == (0, FILL_BYTE)
    assert core.peek(0xB000) != FILL_BYTE


def test_truncated_saved_flash_is_rejected_by_name(start_game, tmp_path):
    save_game(start_game())
    (path,) = (tmp_path / "saves").glob("*.car")
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match=rf"{path.name}: damaged"):
        start_game()
