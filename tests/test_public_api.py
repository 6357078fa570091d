import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import symwiener as sw

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
CALLS = re.findall(r"^\| `(\w+)\((.*?)\)`", PAGE, re.MULTILINE)


def test_every_public_name_is_on_the_api_page():
    assert [name for name in sw.__all__ if not re.search(rf"`{name}[`(]", PAGE)] == []


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_the_page_has_the_real_signature(name, arguments):
    documented = [argument for argument in arguments.split(", ") if argument != "*"]
    assert documented == list(inspect.signature(getattr(sw, name)).parameters)


def test_importing_loads_nothing_heavy():
    code = "import sys, symwiener; sys.exit(bool({'sympy', 'numpy', 'rich'} & set(sys.modules)))"
    assert subprocess.call([sys.executable, "-c", code]) == 0
