"""Encodes instructions as fragments.

`mnemonics` dispatches on the mnemonic. `encoder` encodes one 6502 instruction, and `pseudo_instructions` expands MADS's
built-in instruction sequences.
"""
