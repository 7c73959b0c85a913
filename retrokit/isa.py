"""The NMOS 6502 instruction set: the one table that the CPU, the assembler and the disassembler share."""

from enum import IntEnum
from typing import NamedTuple


class Mode(IntEnum):
    """An addressing mode."""

    IMPLIED = 0
    ACCUMULATOR = 1
    IMMEDIATE = 2
    RELATIVE = 3
    ZERO_PAGE = 4
    ZERO_PAGE_X = 5
    ZERO_PAGE_Y = 6
    INDIRECT_X = 7
    INDIRECT_Y = 8
    ABSOLUTE = 9
    ABSOLUTE_X = 10
    ABSOLUTE_Y = 11
    INDIRECT = 12

    @property
    def size(self) -> int:
        """The instruction length in bytes, including the opcode."""
        return 1 if self <= Mode.ACCUMULATOR else 2 if self < Mode.ABSOLUTE else 3


class Access(IntEnum):
    """How an instruction accesses the memory that its operand addresses."""

    NONE = 0
    READ = 1
    WRITE = 2
    MODIFY = 3


class Opcode(NamedTuple):
    """The properties of one of the 256 opcodes."""

    byte: int
    mnemonic: str
    mode: Mode
    access: Access
    is_documented: bool


# Eight opcodes per row. An asterisk marks an undocumented opcode.
_OPCODE_MATRIX = """
    brk      ora:izx  *jam     *slo:izx *nop:zp  ora:zp   asl:zp   *slo:zp
    php      ora:imm  asl:a    *anc:imm *nop:abs ora:abs  asl:abs  *slo:abs
    bpl:rel  ora:izy  *jam     *slo:izy *nop:zpx ora:zpx  asl:zpx  *slo:zpx
    clc      ora:aby  *nop     *slo:aby *nop:abx ora:abx  asl:abx  *slo:abx
    jsr:abs  and:izx  *jam     *rla:izx bit:zp   and:zp   rol:zp   *rla:zp
    plp      and:imm  rol:a    *anc:imm bit:abs  and:abs  rol:abs  *rla:abs
    bmi:rel  and:izy  *jam     *rla:izy *nop:zpx and:zpx  rol:zpx  *rla:zpx
    sec      and:aby  *nop     *rla:aby *nop:abx and:abx  rol:abx  *rla:abx
    rti      eor:izx  *jam     *sre:izx *nop:zp  eor:zp   lsr:zp   *sre:zp
    pha      eor:imm  lsr:a    *alr:imm jmp:abs  eor:abs  lsr:abs  *sre:abs
    bvc:rel  eor:izy  *jam     *sre:izy *nop:zpx eor:zpx  lsr:zpx  *sre:zpx
    cli      eor:aby  *nop     *sre:aby *nop:abx eor:abx  lsr:abx  *sre:abx
    rts      adc:izx  *jam     *rra:izx *nop:zp  adc:zp   ror:zp   *rra:zp
    pla      adc:imm  ror:a    *arr:imm jmp:ind  adc:abs  ror:abs  *rra:abs
    bvs:rel  adc:izy  *jam     *rra:izy *nop:zpx adc:zpx  ror:zpx  *rra:zpx
    sei      adc:aby  *nop     *rra:aby *nop:abx adc:abx  ror:abx  *rra:abx
    *nop:imm sta:izx  *nop:imm *sax:izx sty:zp   sta:zp   stx:zp   *sax:zp
    dey      *nop:imm txa      *ane:imm sty:abs  sta:abs  stx:abs  *sax:abs
    bcc:rel  sta:izy  *jam     *sha:izy sty:zpx  sta:zpx  stx:zpy  *sax:zpy
    tya      sta:aby  txs      *shs:aby *shy:abx sta:abx  *shx:aby *sha:aby
    ldy:imm  lda:izx  ldx:imm  *lax:izx ldy:zp   lda:zp   ldx:zp   *lax:zp
    tay      lda:imm  tax      *lxa:imm ldy:abs  lda:abs  ldx:abs  *lax:abs
    bcs:rel  lda:izy  *jam     *lax:izy ldy:zpx  lda:zpx  ldx:zpy  *lax:zpy
    clv      lda:aby  tsx      *las:aby ldy:abx  lda:abx  ldx:aby  *lax:aby
    cpy:imm  cmp:izx  *nop:imm *dcp:izx cpy:zp   cmp:zp   dec:zp   *dcp:zp
    iny      cmp:imm  dex      *sbx:imm cpy:abs  cmp:abs  dec:abs  *dcp:abs
    bne:rel  cmp:izy  *jam     *dcp:izy *nop:zpx cmp:zpx  dec:zpx  *dcp:zpx
    cld      cmp:aby  *nop     *dcp:aby *nop:abx cmp:abx  dec:abx  *dcp:abx
    cpx:imm  sbc:izx  *nop:imm *isb:izx cpx:zp   sbc:zp   inc:zp   *isb:zp
    inx      sbc:imm  nop      *sbc:imm cpx:abs  sbc:abs  inc:abs  *isb:abs
    beq:rel  sbc:izy  *jam     *isb:izy *nop:zpx sbc:zpx  inc:zpx  *isb:zpx
    sed      sbc:aby  *nop     *isb:aby *nop:abx sbc:abx  inc:abx  *isb:abx
"""
_MODE_BY_NAME = dict(
    zip(("", "a", "imm", "rel", "zp", "zpx", "zpy", "izx", "izy", "abs", "abx", "aby", "ind"), Mode, strict=True)
)
_WRITE_MNEMONICS = {"sta", "stx", "sty", "sax", "sha", "shs", "shx", "shy"}
_MODIFY_MNEMONICS = {"asl", "lsr", "rol", "ror", "inc", "dec", "slo", "rla", "sre", "rra", "dcp", "isb"}


def _parse_opcode(byte: int, entry: str) -> Opcode:
    mnemonic, _, mode_name = entry.lstrip("*").partition(":")
    mode = _MODE_BY_NAME[mode_name]
    if mode < Mode.ZERO_PAGE or mnemonic in ("jmp", "jsr"):
        access = Access.NONE
    else:
        access = (
            Access.WRITE
            if mnemonic in _WRITE_MNEMONICS
            else Access.MODIFY
            if mnemonic in _MODIFY_MNEMONICS
            else Access.READ
        )
    return Opcode(byte, mnemonic, mode, access, is_documented=not entry.startswith("*"))


OPCODES = tuple(_parse_opcode(byte, entry) for byte, entry in enumerate(_OPCODE_MATRIX.split()))

# Of opcodes with the same mnemonic and mode, the documented one is preferred, then the lowest.
OPCODE_BY_INSTRUCTION = {
    (opcode.mnemonic, opcode.mode): opcode.byte
    for opcode in sorted(OPCODES, key=lambda opcode: (opcode.is_documented, -opcode.byte))
}
