"""Run every example in the README and the docs, each page in order in an empty folder.

A `python` block is run in the page's one namespace. An `sh` block is run by bash, unless it
installs or serves something or needs the checkout: such a block is marked `shell`.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "MPLBACKEND": "Agg",
}


def run_page(page: Path) -> bool:
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    shell = "__import__('subprocess').run(['bash', '-euo', 'pipefail', '-c', {!r}], check=True)"
    program = "\n".join(code if kind == "python" else shell.format(code) for kind, code in blocks)
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            [sys.executable, "-c", program], cwd=folder, env=ENVIRONMENT, capture_output=True
        )
    verdict = f"FAILED\n{result.stderr.decode()[-3000:]}" if result.returncode else "ran"
    print(f"{page.relative_to(ROOT)}: {len(blocks)} examples {verdict}", flush=True)
    return not result.returncode


if __name__ == "__main__":
    pages = [ROOT / name for name in sys.argv[1:]] or [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(not all(list(pool.map(run_page, pages))))
