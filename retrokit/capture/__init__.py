"""Captures a machine's output, with or without a window.

`audio_source` converts its sound register writes to samples; `recorders` writes GIF and WAV files.
"""
