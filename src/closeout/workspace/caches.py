"""What tools keep in a project for themselves. Unless it is tracked, it is not content.

Names that people also give to their own folders (`build`, `dist`, `target`, `venv`, `coverage`)
are not here: leaving out a source file could turn stale evidence into a pass.
"""

import os
from collections.abc import Container

from closeout.workspace.gitignore import Patterns
from closeout.workspace.reading import read_regular

BY_NAME = b"""
__pycache__
.pytest_cache
.mypy_cache
.ruff_cache
.import_linter_cache
.hypothesis
.pytype
.tox
.nox
.venv
.eggs
*.egg-info
.ipynb_checkpoints
.coverage
.coverage.*.*.*
node_modules
.pnpm-store
.next
.nuxt
.svelte-kit
.turbo
.vite
.parcel-cache
.nyc_output
.eslintcache
.stylelintcache
*.tsbuildinfo
.gradle
.dart_tool
.zig-cache
.terraform
.phpunit.cache
.phpunit.result.cache
.sass-cache
.cache
.hg
.jj
.svn
.DS_Store
Thumbs.db
.*.sw[op]
"""
_NAMED = Patterns(BY_NAME)

MARKERS = (_TAG, _ENVIRONMENT_FILE) = ("CACHEDIR.TAG", "pyvenv.cfg")
_TAG_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"

# Not the whole folder: people make an environment in one that holds their sources too.
_ENVIRONMENT = b"/bin\n/include\n/lib\n/lib64\n/share\n/Include\n/Lib\n/Scripts\n/pyvenv.cfg"


def is_named_cache(name: str) -> bool:
    return bool(_NAMED.verdict(name, False))


def by_marker(folder: str, names: Container[str]) -> bytes:
    """Ignore patterns for a folder that declares itself a cache, as Cargo's `target` does."""
    if _ENVIRONMENT_FILE in names:
        return _ENVIRONMENT
    tag = read_regular(os.path.join(folder, _TAG), 4096) if _TAG in names else None
    return b"*" if tag and tag.startswith(_TAG_SIGNATURE) else b""
