"""Measures the figures of docs/performance.md, against atari800 and py65.

`__main__` selects the parts, and `results` formats the table. `frame_rates` times the `interfaces`; each other module
measures one group.
"""
