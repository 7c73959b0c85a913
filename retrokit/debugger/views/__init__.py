"""Formats the state of a session as text, for the front ends.

`messages` formats stop events and write history, `disassembly` decodes instructions, `hardware` describes the
chips, and `pixel_view` a pixel's origin; these return plain text. `listings` and `stop_view` add terminal colours.
`banks` formats the mapped banks.
"""
