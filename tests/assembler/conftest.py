import pytest

from retrokit.assembler import assemble
from retrokit.errors import BuildError


@pytest.fixture
def assemble_source(write):
    return lambda source, **options: assemble(write("main.asm", source), **options)


@pytest.fixture
def collect_diagnostics(assemble_source):
    """Return a function that assembles `source`, expects a `BuildError` and returns its diagnostics."""

    def get_diagnostics(source):
        with pytest.raises(BuildError) as failure:
            assemble_source(source)
        return failure.value.diagnostics

    return get_diagnostics
