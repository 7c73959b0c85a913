"""The pytest plugin. docs/testing.md is its manual.

`plugin` declares the options, the marker and the fixtures. Every pytest run on the computer imports it, so it imports
the other modules only on use. `atari_factory` builds programs and creates the machines of `checked_atari`, which apply
the checker, budgets and `screenshots`. `failure_report` describes a failed test, and `coverage` reports line coverage.
"""
