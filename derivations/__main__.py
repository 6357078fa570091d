"""Write the catalogue again, or check that it is up to date."""

import argparse
import sys
from pathlib import Path

from derivations._catalogue import files
from symwiener.files.atomic import write_text


def stale(folder: Path, wanted: dict[str, str]) -> list[str]:
    """The generated files that are missing, differ, or belong to no sensor."""
    paths = [*folder.glob("[!_]*.py"), *folder.glob("*.md")]
    found = {path.name: path.read_text("utf-8") for path in paths}
    return sorted(name for name in wanted | found if wanted.get(name) != found.get(name))


def main() -> None:
    parser = argparse.ArgumentParser("python -m derivations", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if stale")
    check = parser.parse_args().check
    folder, wanted = Path(__file__).parent, files()
    names = stale(folder, wanted)
    if check and names:
        sys.exit(f"Out of date: {', '.join(names)}. Run python -m derivations.")
    for name in names:
        if name in wanted:
            write_text(folder / name, wanted[name])
            print(f"Wrote {name}")
        else:
            print(f"{name} belongs to no sensor: delete it.")


if __name__ == "__main__":
    main()
