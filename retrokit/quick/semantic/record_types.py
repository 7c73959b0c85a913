"""Expands the declaration of a record into one variable for each field, so an array of records is parallel arrays."""

from collections.abc import Iterable, Iterator

from retrokit.errors import format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import MAX_NESTING_DEPTH, get_start_location
from retrokit.quick.semantic.symbols import format_length_name
from retrokit.source.diagnostics import DiagnosticCollector, SourceError

_MAX_FIELD_COUNT = 255


class RecordTypes:
    """The record `types` of a program. Errors in them and in their uses are added to `diagnostics`."""

    def __init__(self, types: Iterable[ast.RecordType], diagnostics: DiagnosticCollector) -> None:
        self._diagnostics = diagnostics
        self._types: dict[str, ast.RecordType] = {}
        for record_type in types:
            earlier = self._types.setdefault(record_type.name, record_type)
            if earlier is not record_type:
                diagnostics.add_error(record_type.location, f"{earlier.name} is already a TYPE, at {earlier.location}")
            for field in record_type.fields:
                if _has_placement(field) or field.right_side is not None:
                    diagnostics.add_error(field.location, f"the field {field.name} takes no address or initial value")
                elif field.type.is_array and field.length is None:
                    diagnostics.add_error(field.location, f"{field.name} needs a length, as in {field.name}(10)")

    def expand_declarations(
        self, declarations: list[ast.Declaration], invalid_names: set[str]
    ) -> list[ast.Declaration]:
        """Return `declarations` with the fields of records and the lengths of array parameters as variables.

        The name of a record that has an error is added to `invalid_names`.
        """
        expanded: list[ast.Declaration] = []
        for declaration in declarations:
            if not isinstance(declaration, ast.VariableDeclaration):
                expanded.append(declaration)
                continue
            with self._diagnostics:
                expanded += self._expand_variable(declaration, ())
                if declaration.is_reference:
                    expanded.append(_declare_length(declaration))
                continue
            invalid_names.add(declaration.name)
        return expanded

    def _expand_variable(
        self, declaration: ast.VariableDeclaration, outer_types: tuple[str, ...]
    ) -> list[ast.Declaration]:
        """Return the declarations for `declaration`, a field of the nested `outer_types` if there are any."""
        location, name = declaration.location, declaration.name
        if not declaration.record_type:
            is_copied = declaration.storage_class in ("IN", "OUT") and not declaration.is_reference
            if outer_types and is_copied and declaration.type.is_array:
                raise SourceError.from_location(
                    location, f"a record parameter is copied, so {name} cannot be an array; use IN and NAME()"
                )
            return [declaration]
        record_type = self._resolve_type(declaration.record_type, outer_types)
        if _has_placement(declaration):
            raise SourceError.from_location(location, f"the fields of {name} are not adjacent, so it has no address")
        if declaration.type.is_array and not (declaration.length or declaration.right_side or declaration.is_reference):
            raise SourceError.from_location(location, f"{name} needs a length, as in {name}(10)")
        members: list[ast.Declaration] = []
        for field in _declare_fields(declaration, record_type):
            members += self._expand_variable(field, (*outer_types, record_type.name))
            if len(members) > _MAX_FIELD_COUNT:
                raise SourceError.from_location(
                    location, f"{name} has more than the limit of {_MAX_FIELD_COUNT} fields"
                )
        record = ast.RecordDeclaration(
            location=location,
            name=name,
            type_name=record_type.name,
            dimension_count=len(_list_dimensions(declaration)),
            field_suffixes=tuple(
                member.name.removeprefix(name) for member in members if isinstance(member, ast.VariableDeclaration)
            ),
            is_reference=declaration.is_reference,
        )
        return [record, *members]

    def _resolve_type(self, type_name: ast.Name, outer_types: tuple[str, ...]) -> ast.RecordType:
        location, name = type_name
        if name not in self._types:
            raise SourceError.from_location(location, f"there is no TYPE {name}{format_suggestion(name, self._types)}")
        if name in outer_types:
            raise SourceError.from_location(location, f"the TYPE {name} contains itself")
        if len(outer_types) == MAX_NESTING_DEPTH:
            raise SourceError.from_location(location, f"records nest deeper than the limit of {MAX_NESTING_DEPTH}")
        if not self._types[name].fields:
            raise SourceError.from_location(location, f"the TYPE {name} has no fields")
        return self._types[name]


def _has_placement(declaration: ast.VariableDeclaration) -> bool:
    return any((declaration.load_address, declaration.alignment, declaration.boundary))


def _list_dimensions(declaration: ast.VariableDeclaration) -> list[ast.Expression | None]:
    return [declaration.length, *declaration.row_lengths] if declaration.type.is_array else []


def _declare_length(reference: ast.VariableDeclaration) -> ast.VariableDeclaration:
    name = format_length_name(reference.name)
    return ast.VariableDeclaration(reference.location, name, "IN", ast.VariableType(2), None, None, None, None)


def _declare_fields(record: ast.VariableDeclaration, record_type: ast.RecordType) -> Iterator[ast.VariableDeclaration]:
    """Yield a declaration for each field of `record`, with the dimensions of the record before those of the field."""
    outer_dimensions = _list_dimensions(record)
    for index, field in enumerate(record_type.fields):
        dimensions = outer_dimensions + _list_dimensions(field)
        initializer = record.right_side
        if initializer is not None:
            if outer_dimensions and isinstance(initializer, ast.RepeatedItem | ast.Comprehension):
                initializer = ast.ItemList(initializer.location, (initializer,))
            initializer = _select_field_values(initializer, len(outer_dimensions), record_type, index)
        yield record._replace(
            name=f"{record.name}.{field.name}",
            type=field.type._replace(is_array=bool(dimensions)),
            length=dimensions[0] if dimensions else None,
            row_lengths=tuple(filter(None, dimensions[1:])),
            right_side=initializer,
            record_type=field.record_type,
        )


def _select_field_values(item: ast.Item, depth: int, record_type: ast.RecordType, field_index: int) -> ast.Item:
    """Return the initializer of one field, from `item`, which initializes records in `depth` dimensions."""

    def select_from_element(element: ast.Item) -> ast.Item:
        if isinstance(element, ast.RepeatedItem | ast.Comprehension):
            return element._replace(item=select_from_element(element.item))
        return _select_field_values(element, depth - 1, record_type, field_index)

    fields = record_type.fields
    if not isinstance(item, ast.ItemList) or (not depth and len(item.items) > len(fields)):
        names = ",".join(field.name for field in fields)
        raise SourceError.from_location(
            get_start_location(item), f"the initial values of each {record_type.name} are a list: [{names}]"
        )
    if depth:
        return item._replace(items=tuple(map(select_from_element, item.items)))
    field = fields[field_index]
    value = item.items[field_index] if field_index < len(item.items) else None
    if not (field.type.is_array or field.record_type):
        return ast.FieldValue(item.location, value or ast.NumberLiteral(item.location, 0))
    is_complete = isinstance(value, ast.ItemList) or (isinstance(value, ast.TextLiteral) and field.type.width == 1)
    if value and (is_complete or not field.type.is_array):
        return value
    return ast.ItemList(item.location, (value,) if value else ())
