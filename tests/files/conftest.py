import pytest

from symwiener.files import table


@pytest.fixture
def read(tmp_path):
    """Saves a text as log.csv, and reads its signals."""

    def read(content, *columns, **options):
        path = tmp_path / "log.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return table.read(path).signals(*columns, **options)

    return read
