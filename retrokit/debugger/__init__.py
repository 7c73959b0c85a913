"""The source-level debugger with reverse execution.

The layers, highest first; each imports only those below it:

- `dap`, `gui`, `console`: the front ends. The DAP server and the GUI reuse the console's commands.
- `views`: formats a session's state and stop events as text.
- `frame_events`, `pixel_inspection`: what happens on each cycle of the frame, and where a pixel comes from.
- `session`: run control. It returns data (`stop_events`) and contains no presentation.
- `breakpoints`, `logpoints`, `call_stack`, `memory_history`, `memory_search`, `sound_channels`, `inspector`:
  queries on the stopped machine.
- `time_travel`, `trace_scanner`: run the machine ahead, find the stop in its trace, and seek back to it.
- `expression`, `source_map`: compile expressions to bytecode, and map addresses to source lines.
- `compiled`, `structs`: the JIT-compiled trace scan, and the state that it shares with Python.
"""
