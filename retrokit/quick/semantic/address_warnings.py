"""Warns of `BYTE [ LIVES=3 ]`, where the number is an address although an initial value was probably meant."""

from retrokit.quick.parser import ast
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.symbols import BYTE_MAX
from retrokit.system_symbols import load_system_symbols

# Listings of 1989 give the OS's variables and the free half of zero page in decimal, under names of their own.
_CUSTOMARY_SYMBOLS = (
    "BOOT", "DOSINI", "POKMSK", "BRKKEY", "RTCLOK", "SOUNDR", "CRITIC", "ATRACT", "LMARGN", "RMARGN", "ROWCRS",
    "COLCRS", "DINDEX", "SAVMSC", "OLDROW", "OLDCOL", "OLDCHR", "OLDADR", "RAMTOP",
)  # fmt: skip
_FIRST_FREE_ADDRESS = 0x80


def warn_of_value_as_address(context: CheckContext, declaration: ast.VariableDeclaration, address: int) -> None:
    """Warn if the scalar of `declaration` is placed at `address` by a negative number or a decimal one below 256."""
    name, node = declaration.name, declaration.right_side
    if declaration.type.is_array or context.program.dialect.is_original or node is None:
        return
    source: ast.Item = node
    entry = context.scope.find_entry(node.name) if isinstance(node, ast.Name) else None
    if entry and isinstance(entry.declaration, ast.ConstantDeclaration):
        source = entry.declaration.value
    is_small_decimal = isinstance(source, ast.NumberLiteral) and source.is_decimal and address <= BYTE_MAX
    if address < 0 or (is_small_decimal and not _is_deliberate(context, name, address)):
        hint = f", and this address is {name}=${address:02X}" if address >= 0 else ""
        context.diagnostics.add_warning(
            node.location, f"{address} is the address of {name}; an initial value is {name}=[{address}]{hint}"
        )


def _is_deliberate(context: CheckContext, name: str, address: int) -> bool:
    symbols = load_system_symbols()
    is_old_style = not context.program.uses_extensions
    candidates = (symbols.get(candidate) for candidate in (name, *(_CUSTOMARY_SYMBOLS if is_old_style else ())))
    return (is_old_style and address >= _FIRST_FREE_ADDRESS) or any(
        symbol and 0 <= address - symbol.address < symbol.size for symbol in candidates
    )
