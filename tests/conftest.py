import uuid

import pytest


@pytest.fixture(autouse=True)
def data_root(tmp_path_factory, monkeypatch):
    """Redirect the user's data directory, in this process and, on Linux, in its children."""
    home = tmp_path_factory.getbasetemp() / f"data-{uuid.uuid4().hex}"
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: home / "retrokit")
    return home / "retrokit"


@pytest.fixture
def write(tmp_path):
    """Return a function that writes text or bytes to a file under `tmp_path` and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
