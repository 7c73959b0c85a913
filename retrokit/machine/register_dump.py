"""The last values written to the chip registers, which the CPU cannot read back."""

from retrokit.machine.state_view import INDEX, MachineView

_ANTIC_INDICES = {
    "dmactl": INDEX.antic.dmactl,
    "chactl": INDEX.antic.chactl,
    "hscrol": INDEX.antic.hscrol,
    "vscrol": INDEX.antic.vscrol,
    "pmbase": INDEX.antic.pmbase,
    "chbase": INDEX.antic.chbase,
    "nmien": INDEX.antic.nmien,
    "dlist": INDEX.antic.frame_dlist,
    "dlist_now": INDEX.antic.dlist,
    "instruction": INDEX.antic.instruction,
    "screen_address": INDEX.antic.scan_address,
    "row": INDEX.antic.row,
}
_POKEY_INDICES = {"audctl": INDEX.pokey.audctl, "irqen": INDEX.pokey.irqen, "skctl": INDEX.pokey.skctl}
_PIA_INDICES = {
    "porta": INDEX.pia.outputs[0],
    "ddra": INDEX.pia.directions[0],
    "pactl": INDEX.pia.controls[0],
    "portb": INDEX.pia.outputs[1],
    "ddrb": INDEX.pia.directions[1],
    "pbctl": INDEX.pia.controls[1],
}
_GTIA_NAMES = (
    *(f"{prefix}{index}" for prefix in ("hposp", "hposm", "sizep") for index in range(4)),
    "sizem",
    *(f"grafp{index}" for index in range(4)),
    "grafm",
    *(f"{prefix}{index}" for prefix in ("colpm", "colpf") for index in range(4)),
    *("colbk", "prior", "vdelay", "gractl"),
)
_AUDIO_NAMES = tuple(f"{prefix}{channel}" for channel in range(1, 5) for prefix in ("audf", "audc"))


def dump_chip_registers(view: MachineView) -> dict[str, dict[str, int]]:
    """Return the register values of `view`, by chip and by lower-case register name.

    ANTIC's `dlist` is the start address of the current or next frame's display list; `dlist_now` is the live counter.
    """
    antic, pokey, pia = (
        {name: view.words[index] for name, index in indices.items()}
        for indices in (_ANTIC_INDICES, _POKEY_INDICES, _PIA_INDICES)
    )
    return {
        "antic": antic,
        "gtia": dict(zip(_GTIA_NAMES, view.gtia_registers, strict=False)),
        "pokey": dict(zip(_AUDIO_NAMES, view.pokey_registers, strict=False)) | pokey,
        "pia": pia,
    }
