"""Compares FOR loops, with random counter types, bounds and steps, with Python's range."""

import random

import pytest

from tests.support.quick_fuzzer import SEEDS, TYPES

COUNTER_RANGES = {"B": range(256), "W": range(65536), "S": range(-128, 128), "Z": range(-32768, 32768)}
BOUND_TEMPLATES = [
    "{a}",
    "{a}",
    "{a}-1",
    "{a}+{n}",
    "{a}-{n}",
    "{n}-{a}",
    "{a}+{b}",
    "{a}-{b}",
    "{a}+{b}-{n}",
    "{a}-({b}-{c})",
]
BOUND_TEMPLATES += ["-{a}", "{a}+{b}+{c}-1", "((B0-1)*2)", "((B0-B1)*-3)+{a}", "(B0*B1)-{a}"]
LOOP_COUNT = 30
MAX_ITERATION_COUNT = 300


def choose_boundary_value(rng, span):
    number = rng.choice([0, 0, 0, span.start, span[-1], 127, 255, 300]) + rng.randint(-4, 4)
    return number if number in span else rng.choice(span)


def generate_bound(rng, span, values):
    """Return the text and the exact value of a random bound over the variables in `values`."""
    if rng.random() < 0.25:
        number = choose_boundary_value(rng, span)
        return str(number), number
    names = dict(zip("abc", rng.choices(list(values), k=3), strict=True))
    text = rng.choice(BOUND_TEMPLATES).format(**names, n=rng.choice([1, 2, 5, 255, 300, 65500]))
    is_signed = span.start < 0  # then a WORD is read as signed too
    return text, eval(text, {name: value - 65536 * (is_signed and value > 32767) for name, value in values.items()})


def generate_loop(rng, *, starts_out_of_range):
    """Return the lines of a random loop and the values of its counter."""
    kind, step = rng.choice("BBWWSZ"), rng.choice([1, 1, 1, -1, -1, 2, -2, 3, -7, 100, -128])
    span = COUNTER_RANGES[kind]
    values = {
        f"{type_code}{number}": choose_boundary_value(rng, COUNTER_RANGES[type_code])
        for type_code in COUNTER_RANGES
        for number in "01"
    }
    (first_text, first), (last_text, last) = generate_bound(rng, span, values), generate_bound(rng, span, values)
    if starts_out_of_range:
        step = rng.choice([3, -3, 4, 7, -100, 255] + ([1000, -1000, 32767, -32767] if kind in "WZ" else []))
        offset = -65535 if step > 0 else 65535
        first_text, first = f"B0{offset:+}{offset:+}-({first_text})", values["B0"] + 2 * offset - first
    lines = [f"{name}={value}" for name, value in values.items()]
    lines += [
        "ITERATIONS=0",
        "SUM=0",
        f"FOR {kind}C={first_text} TO {last_text} STEP {step}",
        "ITERATIONS+",
        f"SUM+={kind}C",
    ]
    lines += [f"IF ITERATIONS={MAX_ITERATION_COUNT} THEN EXIT", "NEXT"]
    skipped = max(0, -((first - span.start if step > 0 else span[-1] - first) // abs(step)))
    end = min(last + 1, span.stop) if step > 0 else max(last - 1, span.start - 1)
    return lines, range(first + skipped * step, end, step)[:MAX_ITERATION_COUNT]


@pytest.mark.parametrize("seed", SEEDS)
def test_for_counter_takes_representable_values_of_range(run_program, seed):
    rng = random.Random(seed)
    loops = [generate_loop(rng, starts_out_of_range=index % 3 == 0) for index in range(LOOP_COUNT)]
    lines = [f"{TYPES[kind]} [ {kind}0, {kind}1, {kind}C ]" for kind in COUNTER_RANGES]
    lines += ["WORD [ ITERATIONS, SUM ]", f"WORD ARRAY [ ALL_ITERATIONS({LOOP_COUNT}), SUMS({LOOP_COUNT}) ]", "MAIN"]
    for index, (loop, _) in enumerate(loops):
        lines += [*loop, f"ALL_ITERATIONS({index})=ITERATIONS", f"SUMS({index})=SUM"]
    memory = run_program("\n".join([*lines, "ENDMAIN"])).memory
    for (loop, values), iteration_count, total in zip(loops, memory["ALL_ITERATIONS"], memory["SUMS"], strict=True):
        assert (iteration_count, total) == (len(values), sum(values) & 0xFFFF), loop
