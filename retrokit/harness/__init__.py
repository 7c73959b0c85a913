"""The Python interface to the emulator: `Atari`, with program loading, devices, input, video and replay.

The layers, lowest first:

- `bundled_games`, `data_directory`, `basic`, `media` and `config` describe what to run and on which hardware.
  `media_formats` parses a binary into a `medium.Medium`, and `debug_files` adds its debug information.
- `input_log` and `journal` log everything that enters the machine from outside.
- `devices` emulates the disk drive, the host directory and the XEX loader on the host.
- `system` connects the core to those devices; `snapshots` stores its states; `observers` publishes its events.
- `runner` is the run loop. The higher layers change the machine only through it. `jam_diagnosis` explains a CPU jam.
- `input`, `video`, `replay` and `memory`, then `boot` and `routine_call`, implement the parts of the public interface.
- `atari` is the facade.
"""
