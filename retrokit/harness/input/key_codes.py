"""The XL keyboard matrix: the KBCODE value that POKEY reports for each key."""

SHIFT_BIT = 0x40
CONTROL_BIT = 0x80

CONSOLE_KEY_BITS = {"start": 1, "select": 2, "option": 4}

# The characters in key code order, without and with Shift. A tilde marks an unused code or a named key.
_UNSHIFTED_CHARACTERS = "lj;~~k+*o~pu\ni-=v~c~~bxz4~36\x1b521, .n~m/~r~ey\ttwq9~07\b8<>fhd~~gsa"
_SHIFTED_CHARACTERS = "~~:~~~\\^~~~~~~_|~~~~~~~~$~#&~%\"![~]~~~?~~~~~~~~~(~)'~@~~~~~~~~~~"

CHARACTER_KEY_CODES = {
    character: code | modifier
    for modifier, characters in (
        (SHIFT_BIT, _SHIFTED_CHARACTERS),
        (0, _UNSHIFTED_CHARACTERS),
        (0, _UNSHIFTED_CHARACTERS.upper()),
    )
    for code, character in enumerate(characters)
    if character != "~"
}
"""Both cases of a letter map to the unshifted key. The Atari's caps lock, initially on, determines the case."""

NAMED_KEY_CODES = {
    "return": CHARACTER_KEY_CODES["\n"],
    "enter": CHARACTER_KEY_CODES["\n"],
    "escape": CHARACTER_KEY_CODES["\x1b"],
    "esc": CHARACTER_KEY_CODES["\x1b"],
    "space": CHARACTER_KEY_CODES[" "],
    "tab": CHARACTER_KEY_CODES["\t"],
    "backspace": CHARACTER_KEY_CODES["\b"],
    "delete": CHARACTER_KEY_CODES["\b"] | CONTROL_BIT,
    "insert": CHARACTER_KEY_CODES[">"] | CONTROL_BIT,
    "clear": CHARACTER_KEY_CODES["<"] | SHIFT_BIT,
    "up": CHARACTER_KEY_CODES["-"] | CONTROL_BIT,
    "down": CHARACTER_KEY_CODES["="] | CONTROL_BIT,
    "left": CHARACTER_KEY_CODES["+"] | CONTROL_BIT,
    "right": CHARACTER_KEY_CODES["*"] | CONTROL_BIT,
    "help": 0x11,
    "inverse": 0x27,
    "caps": 0x3C,
}
