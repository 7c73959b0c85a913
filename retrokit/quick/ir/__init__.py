"""The intermediate representation: SSA instructions in basic blocks.

`instructions` defines the operations, and `cfg` the blocks, dominators and loops. `dataflow` solves liveness.
`printer`, `verifier` and `interpreter` show, check and run a function after any pass.
"""
