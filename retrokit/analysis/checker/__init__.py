"""Finds faults in interrupt handlers, memory accesses and display lists. docs/check.md specifies the rules.

`checker.Checker` passes the trace to the rules in `compiled`, which keep their data in the structs of `state` and
return `Violation`s. `arrays` and `initial_memory` prepare their tables. `messages` and `instruction_messages` explain
each violation, `antic_boundaries` checks the display list, and the user receives the results as the `Finding`s of
`findings`.
"""
