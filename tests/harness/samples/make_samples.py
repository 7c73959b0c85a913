"""Write the samples for the current format version. Never regenerate those of a released version."""

from pathlib import Path

from retrokit import Atari
from retrokit.formats.json_container import VERSION

if __name__ == "__main__":
    samples_directory = Path(__file__).parent
    atari = Atari(samples_directory / "copier.asm", tv="ntsc", memory=128, seed=7)
    (atari.folder / "IN").write_bytes(b"abc")
    atari.joystick.hold("left")
    for _ in range(2):
        atari.joystick.press("fire", frames=2)
        atari.run(2)
    atari.save_state(samples_directory / f"state-{VERSION}.gz")
    atari.save_input(samples_directory / f"recording-{VERSION}.gz")
