"""Repeating a run: `history` seeks within the current run; `recording` and `saved_state` read and write files.

`checkpoints` computes a recording's checks, and
`saved_config` serializes the configuration that both file types contain. The string keys in these modules are the file
format and must never change.
"""
