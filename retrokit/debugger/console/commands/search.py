"""Commands that search memory and save it to a file."""

import re
from collections.abc import Iterator

from retrokit.assembler.syntax.charsets import convert_to_screen_codes
from retrokit.debugger.console.commands.hardware import save_output
from retrokit.debugger.console.commands.inspection import split_count
from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.inspector import format_number
from retrokit.debugger.memory_search import COMPARISONS, capture_memory, find_bytes, find_changes
from retrokit.file_io import write_atomically
from retrokit.jit.structs import ByteArray

group = CommandGroup("Search")

_MAX_LISTED_MATCH_COUNT = 20
_DUMP_PATTERN = re.compile(r"""("[^"]+"|'[^']+'|\S+)\s+(.+?)(\s+--force)?""")


@group.register_command("find PATTERN")
def find_memory(console: Console, text: str) -> Iterator[str]:
    """Search memory for bytes, text, or values that changed since the previous stop.

    find $A9, 0, $8D       these bytes in sequence; a value over 255 is a word
    find "GAME OVER"       text, as ATASCII or as screen codes
    find changed           also unchanged, increased and decreased
    find again decreased   keeps those results of the last `find` that have decreased since
    find again 2           keeps those that now hold 2
    """
    session, memory = console.session, capture_memory(console.session.atari.core)
    keyword, _, remainder = text.partition(" ")
    if keyword.lower() != "again":
        old_memory = session.previous_stop_memory
        matches = _find_matches(console, text, memory, old_memory)
    elif console.last_search:
        candidates, old_memory = console.last_search
        matches = _find_matches(console, remainder.strip(), memory, old_memory)
        matches = {address: note for address, note in matches.items() if address in candidates}
    else:
        raise DebuggerError("`find again` needs an earlier `find`")
    console.last_search = set(matches), memory
    for address in sorted(matches)[:_MAX_LISTED_MATCH_COUNT]:
        name = session.inspector.symbolizer.find_variable_name(address)
        value, old_value = format_number(int(memory[address])), format_number(int(old_memory[address]))
        description = matches[address] or value + f", was {old_value}" * (value != old_value)
        yield f"${address:04X}{f' ({name})' * bool(name)}: {description}"
    omission = f"; the first {_MAX_LISTED_MATCH_COUNT} are shown" * (len(matches) > _MAX_LISTED_MATCH_COUNT)
    yield f"{len(matches):,} match{'es' * (len(matches) != 1)}{omission}."


def _find_matches(console: Console, text: str, memory: ByteArray, old_memory: ByteArray) -> dict[int, str]:
    """Return the addresses that match the pattern `text`, each with its encoding if the pattern is a string."""
    if not text:
        raise DebuggerError(f'expected bytes, "text" or one of {", ".join(COMPARISONS)}')
    if text.lower() in COMPARISONS:
        return dict.fromkeys(find_changes(memory, old_memory, text.lower()), "")
    if string := re.fullmatch(r'"(.+)"|\'(.{2,})\'', text):
        if not text.isascii():
            raise DebuggerError(f"the text must be ASCII, got {text}")
        data = (string[1] or string[2]).encode()
        encodings = {"screen codes": convert_to_screen_codes(data), "ATASCII": data}
        return {address: name for name, pattern in encodings.items() for address in find_bytes(memory, pattern)}
    values = [console.session.inspector.evaluate_text(item) for item in text.split("," if "," in text else None)]
    if invalid_values := [value for value in values if not 0 <= value <= 0xFFFF]:
        raise DebuggerError(f"value must be between 0 and 65535, got {invalid_values[0]}")
    pattern = b"".join(value.to_bytes(1 + (value > 0xFF), "little") for value in values)
    return dict.fromkeys(find_bytes(memory, pattern), "")


@group.register_command("dump FILE PLACE [COUNT]")
def save_memory(console: Console, text: str) -> list[str]:
    """Save memory to a file as raw bytes.

    dump font.bin $7000..$73FF
    dump body.bin BODY
    dump screen.bin DPEEK(SAVMSC) 960
    """
    if not (match := _DUMP_PATTERN.fullmatch(text)):
        raise DebuggerError("usage: dump FILE PLACE [COUNT]")
    start_text, count_text = split_count(match[2])
    inspector = console.session.inspector
    memory_range = inspector.parse_memory_range(start_text)
    address = inspector.evaluate_address(start_text) if count_text and ".." not in start_text else memory_range.address
    size = console.parse_count(count_text, memory_range.size, 0x10000 - address)
    data = inspector.read_memory(address, size, inspector.evaluate_bank(start_text.partition("..")[0]))
    return save_output(console, match[1] + (match[3] or ""), "memory dump", lambda path: write_atomically(path, data))
