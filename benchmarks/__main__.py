"""Run the benchmarks, and print one table."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import hosted, local, mixed, power, runs, scaling

PARTS = {
    "hosted": hosted.measure,
    "local": local.measure,
    "runs": runs.measure,
    "scaling": scaling.measure,
    "mixed": mixed.measure,
    "power": power.measure,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
chosen = parser.parse_args().parts or list(PARTS)
if unknown := set(chosen) - set(PARTS):
    parser.error(f"there is no part called {unknown.pop()}")

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
print("| Work | Ours | Against | Ratio | Target | |\n|---|---|---|---|---|---|", flush=True)
for name in chosen:
    with tempfile.TemporaryDirectory() as scratch:
        for result in PARTS[name](Path(scratch)):
            print(result, flush=True)
