"""What a project's pytest configuration says: which files are collected, and what else may fail."""

import re
from functools import lru_cache
from typing import Any

from closeout.checks.runners.place import Place

FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")
_NAMES = {"test_*.py", "*_test.py"}
_DISPLAY = {"-q", "-v", "-ra", "--tb=short"}


def collection(place: Place, targets: list[str]) -> tuple[list[str], bool]:
    """The paths that a bare `pytest` collects here, and whether test files may be left out."""
    home, _, settings = _find(place)
    paths = settings.get("testpaths", []) if home == place else []
    conftests = _conftests(place, targets or [*paths, "tests"])
    selective = (
        "norecursedirs" in settings
        or not set(settings.get("python_files", _NAMES)) >= _NAMES
        or any(word.startswith("--ignore") for word in settings.get("addopts", []))
        or any("collect_ignore" in text or "ignore_collect" in text for text in conftests)
    )
    return paths, selective


def demands_coverage(place: Place, args: list[str]) -> bool:
    words = " ".join([*_find(place)[2].get("addopts", []), *args])
    settings = (".coveragerc", *SHARED_FILES)
    return "--cov" in words and (
        "--cov-fail-under" in words or place.mentions(["fail_under"], *settings)
    )


def is_idle(place: Place, targets: list[str], flag: str, value: str) -> bool:
    """Whether a flag such as `-c`, `-o` or `-W` leaves the result as it would be without it."""
    home, name, settings = _find(place)
    if not place.names() or any(_find(place.at(path))[:2] != (home, name) for path in targets):
        return False
    if flag == "-o":
        cleared = value == "addopts=" and set(settings.get("addopts", ())) <= _DISPLAY
        return cleared or value.startswith(("cache_dir=", "log_cli", "junit_"))
    if flag == "--import-mode":
        modes = re.findall(r"--import-mode[= ](\w+)", " ".join(settings.get("addopts", ())))
        return [value] == (modes[-1:] or ["prepend"])
    if flag != "-W":
        return bool(name) and place.inside(value) == home.inside(name if flag == "-c" else ".")
    lenient = value.startswith(("ignore", "default", "once", "always"))
    return lenient and not raises_warnings(place, targets)


def raises_warnings(place: Place, targets: list[str]) -> bool:
    """Whether the project may turn warnings into errors."""
    settings = _find(place)[2]
    filters = " ".join([*settings.get("filterwarnings", []), *settings.get("addopts", [])])
    conftests = _conftests(place, [*targets, *settings.get("testpaths", []), "tests"])
    return "error" in filters or any("filterwarnings" in text for text in conftests)


def _conftests(place: Place, folders: list[str]) -> list[str]:
    above = [each.read("conftest.py") for each in place.upwards()]
    return above + [place.read(f"{folder}/conftest.py") for folder in folders]


def _find(start: Place) -> tuple[Place, str, dict[str, list[str]]]:
    """The folder, name and settings of the file that applies here."""
    for place in start.upwards():
        present = set(place.names())
        for name in (*FILES, *SHARED_FILES):
            if name in present:
                settings = _settings(name, place.read(name))
                if settings or name in FILES:
                    return place, name, settings
    return start, "", {}


@lru_cache(maxsize=32)
def _settings(name: str, text: str) -> dict[str, list[str]]:
    if "pytest" not in text:
        return {}
    import configparser  # reading pytest's output needs neither parser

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
