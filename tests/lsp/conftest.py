import pytest

from tests.support.lsp_client import LspSession


@pytest.fixture(scope="package")
def shared_session(tmp_path_factory):
    session = LspSession(tmp_path_factory.mktemp("workspace"))
    yield session
    assert session.close() == 0


@pytest.fixture
def session(shared_session, tmp_path):
    """Return a server whose workspace is `tmp_path`, with no open documents."""
    shared_session.set_root(tmp_path)
    yield shared_session
    for path in list(shared_session.texts):
        shared_session.close_document(path)
    shared_session.reset()


@pytest.fixture
def open_file(session, write):
    """Return a function that writes a file, opens it in the server and returns its path."""

    def write_and_open(name, text):
        path = write(name, text)
        session.edit(path)
        return path

    return write_and_open
