"""Type-checked access to parsed JSON from an untrusted source, such as a saved file or a protocol message."""

import base64
from collections.abc import Callable, Container
from typing import Any

_TYPE_DESCRIPTIONS = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


class JsonObject:
    """A JSON object whose getters validate each field. A field that is null counts as missing.

    `create_error` converts a message such as "loader.phase is missing" into the exception to raise.
    `path_prefix` is the path of a nested object, which the messages include.
    """

    def __init__(self, values: dict[str, Any], create_error: Callable[[str], Exception], path_prefix: str = "") -> None:
        self._values = values
        self._create_error = create_error
        self._path_prefix = path_prefix

    def __contains__(self, name: str) -> bool:
        return self._values.get(name) is not None

    def get_optional[T](self, name: str, value_type: type[T]) -> T | None:
        """Return the field `name`, which must be exactly of `value_type`, or None if it is missing."""
        value = self._values.get(name)
        if value is not None and type(value) is not value_type:
            raise self.create_field_error(name, f"must be {_TYPE_DESCRIPTIONS[value_type]}")
        return value

    def get[T](
        self, name: str, value_type: type[T], default: T | None = None, *, allowed: Container[T] | None = None
    ) -> T:
        """Return the field `name`, which must be of `value_type` and in `allowed`. Without `default` it is required."""
        value = self.get_optional(name, value_type)
        if value is None:
            if default is None:
                raise self.create_field_error(name, "is missing")
            return default
        if allowed is not None and value not in allowed:
            raise self.create_field_error(name)
        return value

    def get_unsigned(self, name: str, allowed: Container[int] = range(1 << 62)) -> int:
        """Return the required integer field `name`, which must be in `allowed`."""
        return self.get(name, int, allowed=allowed)

    def get_bytes(self, name: str) -> bytes:
        """Return the decoded bytes of the required base 64 field `name`."""
        text = self.get(name, str)
        try:
            return base64.b64decode(text, validate=True)
        except ValueError as error:
            raise self.create_field_error(name, "is not valid base 64") from error

    def get_list[T](self, name: str, item_type: type[T], *, is_required: bool = False) -> list[T]:
        """Return the list `name`, whose items must be of `item_type`. It defaults to empty unless `is_required`."""
        items: list[T] = self.get(name, list, None if is_required else [])
        for index, item in enumerate(items):
            if type(item) is not item_type:
                raise self.create_field_error(f"{name}[{index}]", f"must be {_TYPE_DESCRIPTIONS[item_type]}")
        return items

    def get_object(self, name: str) -> JsonObject:
        """Return the required nested object `name`."""
        return JsonObject(self.get(name, dict), self._create_error, f"{self._path_prefix}{name}.")

    def get_objects(self, name: str, *, is_required: bool = False) -> list[JsonObject]:
        """Return the list of objects `name`. It defaults to empty unless `is_required`."""
        return [
            JsonObject(values, self._create_error, f"{self._path_prefix}{name}[{index}].")
            for index, values in enumerate(self.get_list(name, dict, is_required=is_required))
        ]

    def decode_integers_and_bytes(self) -> dict[str, int | bytes]:
        """Return all fields by name. Each must be an integer or a base 64 string."""
        return {name: value if isinstance(value, int) else self.get_bytes(name) for name, value in self._values.items()}

    def create_field_error(self, name: str, problem: str = "has an invalid value") -> Exception:
        """Return the exception that reports `problem` for the field `name`."""
        return self._create_error(f"{self._path_prefix}{name} {problem}")
