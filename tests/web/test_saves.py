"""A page's saves, across reloads, tabs and builds."""

import pytest

from retrokit.formats import atr, dos2
from retrokit.formats.high_scores import merge_score_files
from tests.support import dos_client as cio
from tests.support.cli import invoke_cli
from tests.support.flash_cartridge import write_saving_game

REQUEST_ADDRESS, IOCB_ADDRESS, BUFFER_ADDRESS = 0x0600, 0x0350, 0x3000
# Executes the command in IOCB 1 whenever the request byte is set.
CIO_SERVER = """
        org $2000
loop    lda $600
        beq loop
        ldx #$10
        jsr $E456
        mva #0 $600
        jmp loop
"""


class PageDosClient(cio.DosClient):
    """Executes CIO commands in `tab`, whose program is `CIO_SERVER`."""

    def __init__(self, tab):
        self.tab = tab

    def run_command(self, command, data=b"", channel=1, mode=None, size=None):
        data = data.encode() + b"\x9b" if isinstance(data, str) else data
        status, self._buffer = self.tab.run_script(f"""
            const memory = player.emulator.guestMemory;
            const iocb = new DataView(memory.buffer, memory.byteOffset + {IOCB_ADDRESS});
            memory.set({list(data)}, {BUFFER_ADDRESS});
            iocb.setUint8(2, {command});
            iocb.setUint16(4, {BUFFER_ADDRESS}, true);
            iocb.setUint16(8, {len(data) if size is None else size}, true);
            if ({mode or 0}) iocb.setUint8(10, {mode or 0});
            for (memory[{REQUEST_ADDRESS}] = 1; memory[{REQUEST_ADDRESS}]; ) player.runFrames(1);
            return [iocb.getUint8(3), [...memory.subarray({BUFFER_ADDRESS}).subarray(0, iocb.getUint16(8, true))]];""")
        return status

    def get_bytes(self, size):
        return self.run_command(cio.GET_BYTES, size=size), bytes(self._buffer)

    def read_file(self, name):
        """Return the content of `name`, or None if it does not exist."""
        if self.open_file(name, cio.READ) != cio.OK:
            return None
        _, content = self.get_bytes(0x4000)
        self.close_file()
        return content


def create_score_file(*scores):
    """Return a valid score file with `scores`, which are below 10, and no other entry above 0."""
    entries = [bytes([score] * 8 + [0] * 5 + [score]) for score in (*scores, *[0] * 7)][:7]
    unchecked_file = b"RKHS\x01" + b"".join(entries) + bytes(2)
    return merge_score_files(unchecked_file, unchecked_file)


def wait_for_same_storage(first_tab, second_tab):
    """Wait until the writes of `first_tab` are visible in `second_tab`, which may be another process."""
    storage_text = "JSON.stringify(Object.entries(localStorage).sort())"
    second_tab.wait_until(f"{storage_text} === {first_tab.run_script(f'return {storage_text}')!r}")


@pytest.fixture
def page_url(export_page, write):
    return export_page(write("server.asm", CIO_SERVER), "--file", write("level.dat", b"shipped"))


@pytest.fixture
def clients(open_page, page_url):
    return PageDosClient(open_page(page_url)), PageDosClient(open_page(page_url))


def test_writes_and_deletions_survive_reload(open_page, page_url):
    dos = PageDosClient(open_page(page_url))
    assert dos.read_file("D:LEVEL.DAT") == b"shipped"
    dos.write_file("D:SAVE.DAT", bytes(range(256)) * 3)
    dos.run_command(cio.RENAME, "D:LEVEL.DAT,MOVED")
    dos.tab.load_page(page_url)
    dos.write_file("D:EMPTY", b"")
    contents = [dos.read_file(f"D:{name}") for name in ("SAVE.DAT", "LEVEL.DAT", "MOVED", "EMPTY")]
    assert contents == [bytes(range(256)) * 3, None, b"shipped", b""]


def test_saves_survive_new_build_of_game(open_page, page_url, export_page, write):
    dos = PageDosClient(open_page(page_url))
    dos.write_file("D:SAVE.DAT", b"progress")
    source = write("server.asm", CIO_SERVER + " :3000 dta 1")
    dos.tab.load_page(export_page(source, "--file", write("level.dat", b"revised"), "--title", "Renamed"))
    assert [dos.read_file("D:SAVE.DAT"), dos.read_file("D:LEVEL.DAT")] == [b"progress", b"revised"]


def test_tabs_see_each_others_files(clients):
    first, second = clients
    first.write_file("D:LOG", b"1")
    wait_for_same_storage(first.tab, second.tab)
    second.write_file("D:LOG", b"2", cio.APPEND)
    second.write_file("D:OTHER", b"x")
    wait_for_same_storage(second.tab, first.tab)
    assert [first.read_file("D:LOG"), first.read_file("D:OTHER")] == [b"12", b"x"]


def test_high_scores_of_two_tabs_merge_as_on_host(clients):
    first, second = clients
    first_file, second_file = create_score_file(9, 5, 2), create_score_file(7, 5, 5)
    first.write_file("D:GAME.HI", first_file)
    wait_for_same_storage(first.tab, second.tab)
    second.write_file("D:GAME.HI", second_file)
    assert (
        second.read_file("D:GAME.HI") == merge_score_files(second_file, first_file) == create_score_file(9, 7, 5, 5, 2)
    )


def test_replaced_save_of_other_tab_can_be_restored(clients, page_url):
    first, second = clients
    first.write_file("D:SAVE.DAT", b"first")
    wait_for_same_storage(first.tab, second.tab)
    second.write_file("D:SAVE.DAT", b"second")
    second.tab.run_script("player.storage.restoreBackup(player.storage.listBackups()[0])")
    second.tab.load_page(page_url)
    assert second.read_file("D:SAVE.DAT") == b"first"
    assert "second" in second.tab.run_script("return player.storage.listBackups().map(({ content }) => atob(content))")


def test_denied_storage_shows_message_and_keeps_file_for_download(open_page, page_url):
    dos = PageDosClient(open_page(page_url))
    dos.tab.run_script("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }")
    dos.write_file("D:SAVE.DAT", b"progress")
    assert dos.read_file("D:SAVE.DAT") == b"progress"
    assert "did not store the save" in dos.tab.run_script("return document.getElementById('message').innerText")
    image = bytes(dos.tab.run_script("return [...new Uint8Array(await player.emulator.exportDisk().arrayBuffer())]"))
    file_system = dos2.FileSystem(atr.parse_atr(image).disk, "download")
    assert file_system.read_file(file_system.find_file("SAVE.DAT")) == b"progress"


def test_sectors_of_disk_image_survive_reload(open_page, export_page, write, tmp_path):
    invoke_cli("build", write("server.asm", CIO_SERVER), "-o", tmp_path / "server.atr")
    dos = PageDosClient(open_page(url := export_page(tmp_path / "server.atr")))
    dos.tab.run_script("player.runFrames(50)")
    dos.write_file("D:SAVE.DAT", b"progress")
    dos.tab.load_page(url)
    dos.tab.run_script("player.runFrames(50)")
    assert dos.read_file("D:SAVE.DAT") == b"progress"


def test_simultaneous_writes_lose_neither_scores_nor_save(clients):
    first, second = clients
    first.write_file("D:GAME.HI", create_score_file(9))
    first.write_file("D:SAVE.DAT", b"first")
    wait_for_same_storage(first.tab, second.tab)
    second.tab.run_script("Storage.prototype.getItem = () => null; player.storage.readSaves = () => []")  # not yet seen
    second.write_file("D:GAME.HI", create_score_file(7))
    second.write_file("D:SAVE.DAT", b"second")
    first.tab.wait_until("player.storage.listBackups().some(({ content }) => atob(content) === 'first')")
    assert [first.read_file("D:GAME.HI"), first.read_file("D:SAVE.DAT")] == [create_score_file(9, 7), b"second"]


def test_flash_saves_accumulate_across_reloads(open_page, export_page, tmp_path):
    url = export_page(write_saving_game(tmp_path))
    tab = open_page(url)
    for save_count in range(3):
        counts = tab.run_script("""
            player.setPaused(true);
            return [0, 16, 0].map((stick1) => {
              for (let frame = 0; frame < 20; frame++) player.emulator.runFrame({ stick1 });
              player.storeWrites();
              return player.emulator.guestMemory[0x80];
            });""")
        assert counts == [save_count, save_count, save_count + 1]
        tab.load_page(url)
