"""The panes. Each is called with the `GuiState` inside its ImGui window.

`source` and `disassembly` show code; `program_state` the variables, call stack and breakpoints; `memory` and `console`
what they are named after; `screen` the frame, its preview and a pixel's origin; `events` the frame's timing;
`graphics` and `chips` the hardware.
"""
