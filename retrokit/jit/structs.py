"""Flat structs for compiled code: one annotated class serves both as the mypy type and as the memory layout."""

import mmap
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Annotated, Any, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

type ByteArray = NDArray[np.uint8]
type Int64Array = NDArray[np.int64]

Byte = Annotated[int, np.uint8]
Word = Annotated[int, np.uint16]

_MIN_SPARSE_SIZE = 4 << 20  # from this size on, NumPy would request huge pages


@cache
def get_struct_dtype(struct_type: type) -> np.dtype[np.void]:
    """Return the NumPy dtype that stores `struct_type`.

    A field is an `int` (64 bits), a `float`, another struct class, or `Annotated[hint, storage]`, where the storage is
    a NumPy type or a `(type, shape)` pair. The type in a pair may also be a struct class.
    """
    fields = get_type_hints(struct_type, include_extras=True).items()
    return np.dtype([(name, _get_field_dtype(hint)) for name, hint in fields], align=True)


def _get_field_dtype(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return _get_field_dtype(hint.__metadata__[0])
    if isinstance(hint, tuple):
        return _get_field_dtype(hint[0]), hint[1]
    return hint if hint in (int, float) or issubclass(hint, np.generic) else get_struct_dtype(hint)


def _map_small_pages(size: int) -> mmap.mmap:
    """Large structs are tables that stay mostly untouched. Clearing huge pages for a checker would take 20 ms."""
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only Linux has the option, and not in every configuration
        memory.madvise(getattr(mmap, "MADV_NOHUGEPAGE"))  # noqa: B009
    return memory


def allocate_struct[T](struct_type: type[T]) -> tuple[T, int]:
    """Return a zeroed `struct_type` and its address, which is valid for as long as the struct is referenced."""
    dtype = np.dtype((np.record, get_struct_dtype(cast(type, struct_type))))
    is_sparse = dtype.itemsize >= _MIN_SPARSE_SIZE
    storage = np.frombuffer(_map_small_pages(dtype.itemsize), dtype) if is_sparse else np.zeros(1, dtype)
    return cast(T, storage[0]), storage.ctypes.data


def get_word_indices[T](struct_type: type[T]) -> T:
    """Return an object shaped like `struct_type` that holds each field's index in a 64-bit view of the struct.

    An `int` field holds its index, and an array of `int` holds the range of its elements' indices. Other fields are
    absent. Indexing a memoryview is about 100 times faster than reading a field of a NumPy record.
    """
    return cast(T, _map_word_indices(get_struct_dtype(cast(type, struct_type)), 0))


def _map_word_indices(dtype: Any, first_index: int) -> SimpleNamespace:
    indices: dict[str, object] = {}
    for name, (field_dtype, offset) in dtype.fields.items():
        index = first_index + offset // 8
        if field_dtype.names:
            indices[name] = _map_word_indices(field_dtype, index)
        elif field_dtype.base == np.int64:
            indices[name] = range(index, index + field_dtype.itemsize // 8) if field_dtype.shape else index
    return SimpleNamespace(indices)
