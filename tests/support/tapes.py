"""Builds CAS images."""

import struct

from retrokit.formats import cas


def build_tape(*files):
    """Return a CAS image that holds `files`."""
    records = (record for content in files for record in cas.split_into_records(content))
    return b"FUJI" + bytes(4) + b"".join(b"data" + struct.pack("<HH", len(record), 250) + record for record in records)
