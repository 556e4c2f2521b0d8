import pytest

from npvplan.scenario.files import File
from npvplan.tables import read


@pytest.fixture
def sheet_of(tmp_path):
    """Writes text or bytes to a file, and reads it with the given keys."""

    def write(content, name="t.csv", borrowed=False, **keys):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(File(path=tmp_path / name, **keys), borrowed)

    return write
