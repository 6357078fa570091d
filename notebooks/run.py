"""Execute the notebooks, each in a new kernel and an empty folder. Any error or warning fails."""

import argparse
import base64
import io
import re
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

CELL_SECONDS = 120
PROGRESS_BAR = re.compile(r".*[━╸╺].*|\x1b\[[\d?;]*\w")  # and the codes that erase it
COMPILING = re.compile(r"symwiener: compiling .*")


def execute(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(
            notebook, timeout=CELL_SECONDS, record_timing=False, coalesce_streams=True
        )
        client.execute(cwd=folder)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [compact(output) for output in cell.outputs if is_result(output, path)]
    notebook.metadata.language_info = {"name": "python"}
    return notebook


def is_result(output: nbformat.NotebookNode, path: Path) -> bool:
    if output.get("name") != "stderr":
        return True
    if complaint := COMPILING.sub("", PROGRESS_BAR.sub("", output.text)).strip():
        sys.exit(f"{path.name} wrote to standard error:\n{complaint}")
    return False


def compact(output: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """A plot looks the same in a palette, at a third of the size."""
    if encoded := output.get("data", {}).get("image/png"):
        image, packed = Image.open(io.BytesIO(base64.b64decode(encoded))), io.BytesIO()
        palette = image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        palette.save(packed, "png", optimize=True)
        output.data["image/png"] = base64.b64encode(packed.getvalue()).decode()
    return output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all")
    parser.add_argument("--write", action="store_true", help="replace the stored outputs")
    args = parser.parse_args()
    for path in args.notebooks or sorted(Path(__file__).parent.glob("*.ipynb")):
        start = time.perf_counter()
        notebook = execute(path)
        if args.write:
            nbformat.write(notebook, path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
