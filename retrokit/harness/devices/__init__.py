"""Devices that run on the host and are entered through traps in the emulated machine (the guest).

`xex_loader` loads executables. `cassette` reads a tape. `sio` connects the guest to the disks in `drive_bay`, through
`disk_drive` and `protected_disk`. `cio` implements D: and H:, with open files in
`file_buffer`. All use `guest_access` to read and change the guest. `host_io` is their only route to the host's files:
it logs each request in the journal and passes it to `host_directory`, or a disk write to `disk_store`. `flash_store`
saves a flash cartridge.
"""
