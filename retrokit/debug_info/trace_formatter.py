"""Formats trace entries for the debugger's history and for the report of a failed test."""

from typing import Any

from click import style, unstyle

from retrokit.debug_info.symbolizer import Symbolizer
from retrokit.disassembler.formatter import format_instruction
from retrokit.machine.state import TraceEvent


def format_trace_entry(entry: Any, symbolizer: Symbolizer, location: str, use_color: bool = False) -> str:
    """Return one line for `entry`, an element of a trace array, with terminal styles if `use_color` is set.

    An instruction shows its address, its disassembly with the names of `symbolizer`, the registers before it, and
    `location`. An interrupt or a reset shows only its name.
    """
    if entry["event"]:
        line = style(f"-- {TraceEvent(entry['event']).name} --", fg="cyan")
    else:
        pc, code = int(entry["pc"]), bytes([entry["opcode"]]) + int(entry["operand"]).to_bytes(2, "little")
        instruction = format_instruction(pc, code, symbolizer.find_operand_name)
        registers = " ".join(f"{name.upper()}=${entry[name]:02X}" for name in "axysp")
        line = f"${pc:04X}  {instruction:22} {style(registers, dim=True)}  {location}".rstrip()
    return line if use_color else unstyle(line)
