"""A disk drive without its medium. The host keeps the sectors, so a web page can use the same code.

`commands` is the drive's command set. `entry_points` exports it, and performs whole SIOV calls with it. `state` has
their struct.
"""
