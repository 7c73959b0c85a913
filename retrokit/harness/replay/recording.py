"""Recording files: the configuration, every input event and every host response, which together reproduce a run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.file_io import read_bytes, write_atomically
from retrokit.formats.json_container import MAX_FILE_SIZE, parse_container, serialize_container
from retrokit.formats.json_object import JsonObject
from retrokit.harness.config import MachineConfig
from retrokit.harness.devices.host_directory import CioStatus
from retrokit.harness.input_log import InputEvent, TimedInputEvent
from retrokit.harness.journal import HostResponse, split_pages
from retrokit.harness.replay.saved_config import decode_config, decode_options, encode_config
from retrokit.harness.replay.saved_state import decode_state, encode_state
from retrokit.harness.snapshots import RunLog, RunOrigin
from retrokit.harness.system import CHECKPOINT_EVENT, CHECKSUM_EVENT, CONTROL_RANGES, INPUT_RANGES, SystemState


class Recording(NamedTuple):
    """The content of a recording file."""

    config: MachineConfig
    start_state: SystemState | None  # None if the machine must be booted
    is_boot: bool  # whether the run starts at the program's first instruction
    start_cycle: int | None  # unknown in format version 1
    is_inputs_only: bool  # the program is another build, so only the controls of `log` apply
    log: RunLog
    open_at_cycle: int | None  # where the debugger opens the recording


def write_recording(path: Path, origin: RunOrigin, log: RunLog, open_at_cycle: int | None) -> None:
    """Write the run that starts at `origin` and receives `log` to `path`. The debugger opens it at `open_at_cycle`."""
    pages = dict.fromkeys(page for response in log.responses for page in response.pages)
    page_indices = {page: index for index, page in enumerate(pages)}
    fields = {
        **encode_config(origin.state.config),
        "start": encode_state(origin.state),
        "start_cycle": origin.state.cycle,
        "is_boot": origin.is_boot,
        "end": log.end_cycle,
        "open_at": open_at_cycle,
        "inputs": [
            {"cycle": cycle, "name": event.name, "value": event.value} | ({"data": event.data} if event.data else {})
            for cycle, event in log.inputs
        ],
        "checkpoints": [encode_state(state) for state in log.checkpoints],
        "pages": [{"data": page} for page in pages],
        "answers": [
            {
                "cycle": response.cycle,
                "question": response.request,
                "status": response.status,
                "pages": [page_indices[page] for page in response.pages],
            }
            for response in log.responses
        ],
    }
    write_atomically(path, serialize_container("recording", fields))


def read_recording(path: Path, current_config: MachineConfig, inputs_only: bool) -> Recording:
    """Read the recording at `path`. Raises `InputError` if it is corrupt or incompatible with `current_config`.

    With `inputs_only`, the result has the program and ROMs of `current_config`, and may be of any program.
    """
    file_name = str(path)
    fields = parse_container(read_bytes(path, MAX_FILE_SIZE), file_name, "recording")
    config = decode_options(fields, current_config) if inputs_only else decode_config(fields, current_config, file_name)
    is_boot = fields.get("is_boot", bool, "start" not in fields)
    if config.medium.is_stale and "start" not in fields:
        notice = f"{path} was made with another build of {config.medium.name}; only its inputs are played."
        config = config._replace(medium=replace(current_config.medium, notices=(notice,)))
        inputs_only = True
    if inputs_only and not is_boot:
        raise InputError(f"{path}: it starts from a saved state, so its inputs cannot be played on another build")
    end_cycle = fields.get_unsigned("end")
    valid_cycles = range(end_cycle + 1)
    checkpoint_fields = list(fields.get_objects("checkpoints"))
    value_ranges = {**INPUT_RANGES, CHECKSUM_EVENT: range(1 << 32), CHECKPOINT_EVENT: range(len(checkpoint_fields))}
    pages = [item.get_bytes("data") for item in fields.get_objects("pages")]
    log = RunLog(
        inputs=[
            _decode_input(item, valid_cycles, value_ranges) for item in fields.get_objects("inputs", is_required=True)
        ],
        responses=[_decode_response(item, pages) for item in fields.get_objects("answers", is_required=True)],
        end_cycle=end_cycle,
        checkpoints=[] if inputs_only else [decode_state(item, config, file_name) for item in checkpoint_fields],
    )
    start_state = None
    if "start" in fields and not inputs_only:
        start_state = decode_state(fields.get_object("start"), config, file_name)
    return Recording(
        config=config,
        start_state=start_state,
        is_boot=is_boot,
        start_cycle=fields.get_unsigned("start_cycle") if "start_cycle" in fields else None,
        is_inputs_only=inputs_only,
        log=log,
        open_at_cycle=fields.get_unsigned("open_at", valid_cycles) if "open_at" in fields else None,
    )


def select_controls(log: RunLog, offset_cycles: int) -> RunLog:
    """Return `log` for another build: only its controls, resets and disk changes, each `offset_cycles` later."""
    inputs = [
        (cycle + offset_cycles, event)
        for cycle, event in log.inputs
        if event.name in CONTROL_RANGES or event.name in ("reset", "disk")
    ]
    responses = [response._replace(cycle=response.cycle + offset_cycles) for response in log.responses]
    return RunLog(inputs, responses, log.end_cycle + offset_cycles)


def _decode_input(fields: JsonObject, valid_cycles: range, value_ranges: Mapping[str, range]) -> TimedInputEvent:
    cycle = fields.get_unsigned("cycle", valid_cycles)
    name = fields.get("name", str, allowed=value_ranges)
    value = fields.get("value", int, allowed=value_ranges[name])
    return cycle, InputEvent(name, value, fields.get_bytes("data") if "data" in fields else b"")


def _decode_response(fields: JsonObject, pages: Sequence[bytes]) -> HostResponse:
    indices = fields.get_list("pages", int)
    if not all(0 <= index < len(pages) for index in indices):
        raise fields.create_field_error("pages")
    return HostResponse(
        cycle=fields.get_unsigned("cycle"),
        request=fields.get("question", str),
        status=fields.get_unsigned("status", CioStatus),
        pages=split_pages(fields.get_bytes("data")) if "data" in fields else tuple(pages[index] for index in indices),
    )
