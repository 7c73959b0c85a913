import pytest
from click.testing import CliRunner

from retrokit.cli import main
from retrokit.resources import ASM_DIRECTORY


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [("game.qik", "game.ASM", "is QUICK, not assembly"), ("game.asm", "game.qik", "is assembly, not QUICK")],
)
def test_source_with_wrong_language_suffix_reports_one_error(tmp_path, command, source, name, cause):
    (tmp_path / name).write_bytes((ASM_DIRECTORY / "starter" / source).read_bytes())
    result = CliRunner().invoke(main, [command, str(tmp_path / name)])
    heading, _, caret = result.stderr.splitlines()
    assert (result.exit_code, caret.strip()) == (1, "^")
    assert cause in heading
