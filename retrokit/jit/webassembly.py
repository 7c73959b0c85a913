"""The WebAssembly target. Its object file can be instantiated as it is, so no linker is needed.

The instance imports `env.__linear_memory` and `env.__stack_pointer`, and its constants start at address 0. It exports
each entry point under its own name, with 32-bit parameters and result, which JavaScript passes as plain numbers.
"""

from collections.abc import Mapping
from typing import Any

import llvmlite.binding as llvm

from retrokit.jit.target import WEBASSEMBLY_TARGET

_HEADER_SIZE, _CUSTOM_SECTION_ID = 8, 0
_SIZE_FIELD_LENGTH = 5  # in an object file, LEB128 is padded to its maximum length


def create_webassembly_machine() -> Any:
    """Return the LLVM target machine for WebAssembly."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple, cpu_name, features = WEBASSEMBLY_TARGET
    return llvm.Target.from_triple(triple).create_target_machine(cpu_name, features, opt=3, reloc="static")


def export_functions(module: Any, export_names: Mapping[str, str]) -> None:
    """Add to the LLVM `module` an export for each function in `export_names`, which maps symbols to exported names."""
    for symbol, name in export_names.items():
        parameter_types = [str(argument.type) for argument in module.get_function(symbol).arguments]
        module.link_in(llvm.parse_assembly(_format_export(symbol, name, parameter_types)))
        module.get_function(symbol).linkage = "internal"


def strip_custom_sections(code: bytes) -> bytes:
    """Return the module `code` without its symbols and relocations, which only a linker reads."""
    offset = _HEADER_SIZE
    while offset < len(code) and code[offset] != _CUSTOM_SECTION_ID:  # LLVM emits them last
        size_field = code[offset + 1 : offset + 1 + _SIZE_FIELD_LENGTH]
        offset += 1 + len(size_field) + sum((byte & 0x7F) << 7 * index for index, byte in enumerate(size_field))
    return code[:offset]


def _format_export(symbol: str, name: str, parameter_types: list[str]) -> str:
    """Return the export as IR text, because llvmlite cannot attach a string attribute to a function."""
    parameters, conversions, arguments = [], [], []
    for index, parameter_type in enumerate(parameter_types):
        if parameter_type == "i64":
            parameters.append(f"i32 %narrow{index}")
            conversions.append(f"%argument{index} = sext i32 %narrow{index} to i64")
        else:
            parameters.append(f"ptr %argument{index}")
        arguments.append(f"{parameter_type} %argument{index}")
    return f"""
        declare i64 @"{symbol}"({", ".join(parameter_types)})
        define i32 @"{name}"({", ".join(parameters)}) "wasm-export-name"="{name}" {{
            {" ".join(conversions)}
            %result = call i64 @"{symbol}"({", ".join(arguments)})
            %narrow_result = trunc i64 %result to i32
            ret i32 %narrow_result
        }}
    """
