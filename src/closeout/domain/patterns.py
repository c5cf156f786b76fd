"""Regular expressions for module level, where compiling them all would slow every command."""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    # So that `re.sub` and the like accept it.
    __class__ = re.Pattern  # type: ignore[assignment]

    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but it is compiled when it is first used."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))
