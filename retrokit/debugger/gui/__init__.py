"""The graphical front end, on Dear ImGui. It shows the session's state and turns clicks and keys into console commands.

- `app`: `DebuggerGui`, which routes events and draws a frame from `bars`, `help_window` and the panes of `layout`.
- `panes`: one class or function for each pane.
- `actions`: the run-control commands with their keys. `widgets`, `images`, `theme`: shared drawing code.
- `state`: what the panes share: the console, the queue of commands, and query results for the current stop.
- `host`: the OpenGL window and ImGui's input. `settings`: the layout that is kept between sessions.
"""
