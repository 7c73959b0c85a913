"""Compares random programs with their Python models."""

import pytest

from tests.support.quick_differential import find_seed_failure
from tests.support.quick_fuzzer import BUFFER, SEEDS, RandomProgram, truncate_value

# For a longer search: QUICK_SEEDS=1000 pytest tests/quick


def assert_matches_model(program, atari):
    atari.run_until(lambda: atari.memory["FINISHED"], max_frames=5000)
    call_counts = {suffix: atari.memory[f"TURNS{suffix}"] for suffix in "VD"}
    for name, expected in program.compute_final_state(call_counts).items():
        if name == "buffer":
            assert atari.memory[BUFFER : BUFFER + len(expected)] == expected
        elif isinstance(expected, list):
            assert [truncate_value(name, value) for value in atari.memory[name]] == expected, name
        else:
            assert truncate_value(name, atari.memory[name]) == expected, name
    return call_counts


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_matches_model(start_program, seed):
    program = RandomProgram(seed, statement_count=12, round_count=2)
    assert_matches_model(program, start_program(program.source))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_with_handlers_matches_model(start_program, seed):
    program = RandomProgram(-seed - 1, statement_count=8, round_count=300, has_handlers=True)
    atari = start_program(program.source)
    call_counts = assert_matches_model(program, atari)
    assert call_counts["D"] >= call_counts["V"] > 0
    for suffix, log_address in (("D", 0x600), ("V", 0x640)):  # each handler logs its results of the shared PROC
        for call_index in range(max(call_counts[suffix] - 63, 1), call_counts[suffix] + 1):
            assert atari.memory[log_address + call_index % 64] == program.first_function(call_index, 9) & 0xFF


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_matches_model_after_each_pass(tmp_path, seed):
    assert find_seed_failure(seed, tmp_path) is None
