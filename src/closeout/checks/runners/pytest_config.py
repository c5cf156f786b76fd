"""What a project's pytest configuration says about which files are collected."""

from functools import lru_cache
from typing import Any

from closeout.checks.runners.place import Place

FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")
_NAMES = {"test_*.py", "*_test.py"}


def collection(place: Place, targets: list[str]) -> tuple[list[str], bool]:
    """The paths that a bare `pytest` collects here, and whether test files may be left out."""
    home, settings = _find(place)
    paths = settings.get("testpaths", []) if home == place else []
    conftests = [above.read("conftest.py") for above in place.upwards()]
    conftests += [place.read(f"{path}/conftest.py") for path in targets or [*paths, "tests"]]
    selective = (
        "norecursedirs" in settings
        or not set(settings.get("python_files", _NAMES)) >= _NAMES
        or any(word.startswith("--ignore") for word in settings.get("addopts", []))
        or any("collect_ignore" in text or "ignore_collect" in text for text in conftests)
    )
    return paths, selective


def _find(start: Place) -> tuple[Place, dict[str, list[str]]]:
    for place in start.upwards():
        present = set(place.names())
        for name in (*FILES, *SHARED_FILES):
            if name in present:
                settings = _settings(name, place.read(name))
                if settings or name in FILES:
                    return place, settings
    return start, {}


@lru_cache(maxsize=32)
def _settings(name: str, text: str) -> dict[str, list[str]]:
    import configparser  # reading pytest's output needs neither parser

    if "pytest" not in text:
        return {}
    try:
        return {
            key: list(map(str, value)) if isinstance(value, list) else str(value).split()
            for key, value in _section(name, text).items()
        }
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return {"norecursedirs": []}  # unreadable, so anything may be left out


def _section(name: str, text: str) -> Any:
    import configparser
    import tomllib

    if name == "pyproject.toml":
        table = tomllib.loads(text).get("tool", {}).get("pytest", {})
        return table.get("ini_options", table)
    if name.endswith(".toml"):
        return tomllib.loads(text).get("pytest", {})
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return parser[section] if parser.has_section(section) else {}
