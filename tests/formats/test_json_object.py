import pytest

from retrokit.formats.json_object import JsonObject

VALUES = {
    "count": 3,
    "flag": True,
    "null": None,
    "data": "YWI=",
    "text": "!",
    "items": [{"size": "big"}],
    "mix": [1, "2"],
}


@pytest.fixture
def fields():
    return JsonObject(VALUES, ValueError)


def test_getters_return_valid_fields(fields):
    assert (fields.get("count", int), fields.get("flag", bool), fields.get_bytes("data")) == (3, True, b"ab")


def test_null_field_counts_as_missing(fields):
    assert "null" not in fields
    assert (fields.get("null", int, 0), fields.get_optional("null", int), fields.get_list("null", int)) == (0, None, [])


@pytest.mark.parametrize(
    ("read_field", "message"),
    [
        (lambda fields: fields.get("absent", int), "absent is missing"),
        (lambda fields: fields.get_objects("absent", is_required=True), "absent is missing"),
        (lambda fields: fields.get("flag", int), "flag must be an integer"),
        (lambda fields: fields.get_unsigned("count", range(3)), "count has an invalid value"),
        (lambda fields: fields.get_bytes("text"), "text is not valid base 64"),
        (lambda fields: fields.get_list("mix", int), "mix[1] must be an integer"),
        (lambda fields: fields.get_objects("items")[0].get("size", int), "items[0].size must be an integer"),
    ],
)
def test_error_names_field_path_and_problem(fields, read_field, message):
    with pytest.raises(ValueError) as error:
        read_field(fields)
    assert str(error.value) == message
