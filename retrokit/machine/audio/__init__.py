"""Audio synthesis from the core's log of POKEY and console speaker writes.

`synthesizer` is the Python interface. The compiled `channels` replays the writes, `timers` computes the underflow
cycles, and `resampler` converts level changes to samples. `state` declares their structs.
"""
