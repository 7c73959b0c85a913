"""The optimization passes on the IR, one for each module. `pipeline` lists them in order.

`algebra` holds the identities that `value_numbering` applies, and `byte_arithmetic` the carry chains that
`byte_splitting` builds.
"""
