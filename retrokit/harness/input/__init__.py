"""Input devices: `controls` (joysticks, paddles and keyboard), `mouse`, and `key_codes` (the keyboard matrix)."""
