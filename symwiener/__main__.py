"""`python -m symwiener`."""

import sys

from symwiener.cli import main

if __name__ == "__main__":
    sys.exit(main())
