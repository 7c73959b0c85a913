import os
import subprocess
import sys
from pathlib import Path

SEEDS = int(os.environ.get("ANALYSIS_SEEDS", "30"))


def test_trace_readers_survive_random_programs():
    command = [sys.executable, Path(__file__).parents[1] / "support" / "analysis_fuzzer.py", str(SEEDS)]
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run(command, env=checked, capture_output=True, text=True, timeout=400 + SEEDS)
    assert result.returncode == 0, result.stderr[-3000:]
    assert int(result.stdout) > SEEDS // 10
