"""Computes the checksums and checkpoints that make a recording reach its end in any later release."""

from retrokit.harness.input_log import InputEvent
from retrokit.harness.runner import Halt, Runner
from retrokit.harness.snapshots import RunLog
from retrokit.harness.system import CHECKPOINT_EVENT, CHECKSUM_EVENT, SystemState

_MAX_CHECKSUM_COUNT = 5000
_MAX_CHECKPOINT_COUNT = 64
_MIN_CHECKPOINT_FRAMES = 250
_MAX_DISK_BYTES = 32 << 20  # in all checkpoints together, which keeps the file within its size limit


def create_checked_log(runner: Runner) -> RunLog:
    """Return the log of `runner` with new checksum and checkpoint events, computed by replaying it on a copy."""
    log = runner.get_run_log()
    log = log._replace(inputs=list(log.inputs))
    replay = Runner(runner.origin.state.config, None, lambda _: None, write_disk=False)
    replay.load_machine_state(runner.origin.state)
    replay.start_history(is_boot=False)
    replay.start_replay(log)
    core = replay.core
    frame_count = (log.end_cycle - core.cycles) // core.frame_cycles
    checksum_frames = frame_count // _MAX_CHECKSUM_COUNT + 1
    disk_size = sum(len(disk.state.disk.sectors) * disk.state.disk.sector_size for disk in runner.disks)
    checkpoint_count = min(_MAX_CHECKPOINT_COUNT, _MAX_DISK_BYTES // (disk_size + 1) + 1)
    checkpoint_frames = max(_MIN_CHECKPOINT_FRAMES, frame_count // checkpoint_count)
    events = [item for item in log.inputs if item[1].name not in (CHECKSUM_EVENT, CHECKPOINT_EVENT)]
    checkpoints: list[SystemState] = []
    next_checkpoint_frame = core.frame + checkpoint_frames
    while core.cycles < log.end_cycle:
        end_cycle = min(core.frame_end(checksum_frames), log.end_cycle)
        while replay.run_to(end_cycle) is not Halt.DEADLINE:
            pass
        is_last = core.cycles >= log.end_cycle
        # The original is the authority on its end: it may have been changed through `Atari.core`, which is not logged.
        source = runner if is_last and runner.core.cycles == log.end_cycle else replay
        cycle = min(core.cycles, log.end_cycle)
        events.append((cycle, InputEvent(CHECKSUM_EVENT, source.compute_checksum())))
        if is_last or core.frame >= next_checkpoint_frame:
            events.append((cycle, InputEvent(CHECKPOINT_EVENT, len(checkpoints))))
            checkpoints.append(source.capture_state())
            next_checkpoint_frame = core.frame + checkpoint_frames
    events.sort(key=lambda item: item[0])  # stable: the checks of a cycle follow its inputs
    return log._replace(inputs=events, checkpoints=checkpoints)
