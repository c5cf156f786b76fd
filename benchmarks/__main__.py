"""`python -m benchmarks [AREA...]` prints a Markdown table of every figure."""

import importlib
import pkgutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))  # the scripted model and the throwaway hosts

areas = sys.argv[1:] or [module.name for module in pkgutil.iter_modules([str(HERE)])]
print("| Figure | Measured | Target | Detail |\n|---|---|---|---|")
for area in areas:
    if area == "__main__":
        continue
    module = importlib.import_module(f"benchmarks.{area}")
    for figure in getattr(module, "figures", tuple)():
        target = "" if figure.limit is None else f"≤ {figure.limit:g} {figure.unit}"
        missed = " (missed)" if figure.limit is not None and figure.value > figure.limit else ""
        measured = f"{figure.value:.3g} {figure.unit}{missed}"
        print(f"| {figure.name} | {measured} | {target} | {figure.detail} |", flush=True)
