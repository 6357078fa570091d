"""Every timing in docs/performance.md, each group in a fresh process on one BLAS thread.

`python -m benchmarks [GROUP ...]` takes about ten minutes in all. It needs the `dev` extra.
"""

import os
import subprocess
import sys

GROUPS = (
    "papers",
    "bla",
    "asymptotic",
    "forms",
    "likelihood",
    "memory",
    "estimators",
    "plants",
    "long_records",
    "accuracy",
    "design",
    "search",
    "workers",
    "export",
    "reading",
    "commands",
)

for group in sys.argv[1:] or GROUPS:
    print(f"\n## {group}\n", flush=True)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-m", f"benchmarks.{group}"], env=environment, check=True)
