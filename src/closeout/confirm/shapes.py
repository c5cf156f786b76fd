"""The request types as data, for the schema and the argument checks to walk."""

from typing import NamedTuple, get_args

from msgspec import inspect

from closeout.confirm import request

JSON_TYPES: dict[type[inspect.Type], str] = {
    inspect.StructType: "object",
    inspect.DictType: "object",
    inspect.VarTupleType: "array",
    inspect.LiteralType: "string",
    inspect.StrType: "string",
    inspect.BoolType: "boolean",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
}

# msgspec sorts a Literal's values, and levels read best from low to high.
_DECLARED = {frozenset(values): values for values in map(get_args, vars(request).values())}


class Shape(NamedTuple):
    type: inspect.Type
    description: str = ""
    unlisted: bool = False
    any_case: bool = False


def shape_of(info: inspect.Type) -> Shape:
    """A field's type without its `| None`, and what its annotations say."""
    match info:
        case inspect.Metadata(type=inner, extra_json_schema=schema, extra=extra):
            return shape_of(inner)._replace(**(schema or {}), **(extra or {}))
        case inspect.UnionType(types=types):
            return shape_of(next(one for one in types if not isinstance(one, inspect.NoneType)))
    return Shape(info)


def choices(info: inspect.Type) -> tuple[str, ...]:
    """A Literal's values, in the order in which they are declared."""
    assert isinstance(info, inspect.LiteralType)
    return _DECLARED[frozenset(info.values)]
