"""The tool's JSON Schema, generated from the request types.

msgspec's own generator spends tokens on `$ref`, titles and `anyOf` with null, and some model APIs
refuse those. Only keywords that every host passes on to its model are used here.
"""

from typing import Any

from msgspec import inspect

from closeout.confirm.request import Batch
from closeout.confirm.shapes import JSON_TYPES, Shape, choices, shape_of


def tool_schema() -> dict[str, Any]:
    """A call with `items`. One item's fields at the top level are valid too."""
    return _schema(shape_of(inspect.type_info(Batch)))


def _schema(shape: Shape) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": JSON_TYPES[type(shape.type)]}
    match shape.type:
        case inspect.StructType(fields=fields):
            shapes = {field.name: shape_of(field.type) for field in fields}
            schema["properties"] = {
                name: _schema(inner) for name, inner in shapes.items() if not inner.unlisted
            }
            if required := [field.name for field in fields if field.required]:
                schema["required"] = required
        case inspect.VarTupleType(item_type=item):
            schema["items"] = _schema(shape_of(item))
        case inspect.DictType(key_type=key, value_type=value):
            keys, values = ("|".join(choices(shape_of(part).type)) for part in (key, value))
            schema["description"] = f"{keys}: {values}"
        case inspect.LiteralType():
            schema["enum"] = list(choices(shape.type))
    if shape.description:
        schema["description"] = shape.description
    return schema
