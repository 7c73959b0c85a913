"""Binaries built from the sources in `asm` by tools/build_roms.py."""
