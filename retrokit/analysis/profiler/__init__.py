"""Measures the cycles of routines, lines, handlers and frames. docs/check.md defines the figures.

`profiler.Profiler` passes the trace to `compiled`, which accumulates counters in the structs of `state`, and returns
them as a `Profile`. `report` formats a profile, `budgets` compares the counters with limits, and `timeline` draws one
frame.
"""
