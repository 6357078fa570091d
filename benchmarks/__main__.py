"""Every timing in docs/performance.md, each group in a fresh process on one BLAS thread.

`python -m benchmarks [GROUP ...]` takes four to six minutes in all. It needs the `dev` extra.
The group `workers` needs two idle cores, so it runs only when it is named.
"""

import os
import subprocess
import sys

GROUPS = (
    "search",
    "continuous",
    "plants",
    "estimators",
    "memory",
    "long_records",
    "papers",
    "bla",
    "asymptotic",
    "likelihood",
    "accuracy",
    "design",
    "reading",
    "commands",
)

for group in sys.argv[1:] or GROUPS:
    print(f"\n## {group}\n", flush=True)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-m", f"benchmarks.{group}"], env=environment, check=True)
