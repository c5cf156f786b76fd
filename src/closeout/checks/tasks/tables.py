"""Taking values from parsed settings, whatever the file really holds."""

from functools import lru_cache


def table(data: object, *keys: str) -> dict[str, object]:
    """The mapping at these keys in a parsed file; empty if the file has something else there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def variables(data: object, *keys: str) -> tuple[tuple[str, str], ...]:
    """The environment that a table in a parsed file sets."""
    return tuple((name, str(value)) for name, value in table(data, *keys).items() if name != "_")


def strings(data: object) -> list[str] | None:
    """A string or a list of them, as a list."""
    items = data if isinstance(data, list) else [data]
    texts = [item for item in items if isinstance(item, str)]
    return texts if len(texts) == len(items) else None


@lru_cache(maxsize=8)
def toml(text: str | None) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(text or "")
    except (ValueError, RecursionError):
        return {}
