"""Runs the selected suites. The exit status is 1 if one fails.

python -m tools.cpu_suites --dormann 6502_functional_test.bin --decimal 6502_decimal_test.bin --harte 6502/
"""

import sys
from pathlib import Path

import click

from retrokit.cli.exit_status import exit_on_error
from tools.cpu_suites import harte
from tools.cpu_suites.programs import DECIMAL, DORMANN
from tools.options import EXISTING_FILE


@click.command(no_args_is_help=True)
@click.option("--dormann", type=EXISTING_FILE, help="Klaus Dormann's functional test, as a 64 KB image.")
@click.option("--decimal", type=EXISTING_FILE, help="Bruce Clark's decimal test, as a 64 KB image.")
@click.option(
    "--harte",
    "case_directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The directory of Tom Harte's cases in binary form, 00.bin to ff.bin.",
)
@exit_on_error()
def main(dormann: Path | None, decimal: Path | None, case_directory: Path | None) -> None:
    """Run published test suites on the CPU."""
    results = []
    for suite, image in ((DORMANN, dormann), (DECIMAL, decimal)):
        if image:
            has_passed, report = suite.run(image)
            results.append(has_passed)
            click.echo(f"{suite.title}: {report}")
    if case_directory:
        results.append(harte.run_all_cases(case_directory))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
