import pytest


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        (" lda missing", 6, "MISSING is not defined"),
        (" lda #256", 6, "256 ($100) does not fit in a byte"),
        (" bne *+200", 6, "the branch is out of range by 71 byte(s)"),
        (" stx $1234,x", 6, "stx has no address,x mode"),
        (" ldq #1", 2, "LDQ is not an instruction"),
        (" lda #1 one", 9, "unexpected 'one'"),
        ("lda #1", 1, "put a space before lda"),
        (" lda #[1+2", 7, "expected ']'"),
        (" dta 1/0", 7, "division by zero"),
        (" dta 'open", 6, "no closing quote"),
        (" icl 'gone'", 7, "cannot find 'gone'"),
        (" inw $80,x+", 6, "cannot step a register"),
        (" .if 1", 2, "has no .endif"),
        (" .proc open", 2, "never closed"),
        (" .proc odd(.word+ xa)", 12, "expected a type"),
        (" .endm", 2, ".endm has no .macro"),
        (" ert *>0", 6, "the source stops the build"),
        (" sne", 2, "no instruction after this one"),
    ],
)
def test_error_has_location_and_cause(collect_diagnostics, line, column, message):
    error = collect_diagnostics(f" org $2000\n{line}")[0]
    assert message in error.message
    assert (error.location.line, error.location.column, error.source_line) == (2, column, line)


def test_build_reports_all_errors(collect_diagnostics):
    source = " org $2000\ntwice nop\ntwice lda gone\n lda #999"
    assert [error.location.line for error in collect_diagnostics(source)] == [3, 3, 4]


def test_code_requires_origin(collect_diagnostics):
    assert "start with org" in collect_diagnostics(" nop")[0].message


def test_macro_error_has_call_site_note(collect_diagnostics):
    error, note = collect_diagnostics(" org $2000\n.macro load\n lda #:1\n.endm\n load 1\n load 999")
    assert (error.location.line, note.location.line, note.severity) == (3, 6, "note")


def test_conditional_ignores_errors_in_inactive_branch(assemble_source):
    assert assemble_source(" org $2000\n.if 0\n .reloc\n what ever (\n.endif\n nop").xex[6:] == b"\xea"


@pytest.mark.parametrize(
    ("line", "feature"),
    [
        (" opt c+\\ stz $80", "65816"),
        (" phx", "65816"),
        (" lda.l $123456", "65816"),
        (" .reloc", "relocatable"),
        (" .link 'x.obx'", "relocatable"),
        (" blk sparta $600", "SpartaDOS X"),
        ("pf smb 'PRINTF'", "SpartaDOS X"),
        (" .sav 'out.bin',1", ".sav to a file"),
    ],
)
def test_unsupported_feature_is_named_in_error(collect_diagnostics, line, feature):
    (error,) = collect_diagnostics(f" org $2000\n{line}")
    assert feature in error.message
    assert "is not supported" in error.message


def test_unsupported_feature_suppresses_cascading_errors(collect_diagnostics):
    (error,) = collect_diagnostics(" org $2000\n jsr linked\n .link 'library.obx'")
    assert error.location.line == 3


@pytest.mark.parametrize(
    ("source", "limit", "expected_note"),
    [
        (".macro again\n again\n.endm\n again", "1,000", "in the macro AGAIN, called here (999 times)"),
        (".macro grow\n grow :1:1\n.endm\n grow a", "65,535", "in the macro GROW"),
        (" icl 'main.asm'", "1,000", "in main.asm, included here"),
        (".rept 2\n.rept 2000000000\n nop\n.endr\n.endr", "1,000,000", "in this repeat"),
        (".macro tree\n.if :1\n tree :1-1\n tree :1-1\n.endif\n.endm\n tree 30", "1,000,000", "in the macro TREE"),
        (" lda #" + "[" * 999 + "1" + "]" * 999, "64", ""),
        (" lda #" + "1+" * 999 + "1", "500", ""),
        (" lda " + "ab:" * 999 + "1", "8", ""),
        (" dta " + "1," * 40000 + "1", "65,535", ""),
        (".local a\n" * 1001, "1,000", ""),
        (" .define aa aa aa\n lda aa", "1,000", ""),
        (" opt h-f+\n nop\n .ds $7FFFFFFF\n dta 1", "16,777,216", ""),
    ],
    ids=lambda value: value[:12],
)
def test_limit_error_includes_expansion_stack(collect_diagnostics, source, limit, expected_note):
    error, *notes = collect_diagnostics(f" org $2000\n{source}")
    assert f"limit of {limit}" in error.message
    assert expected_note in "\n".join(note.message for note in notes)


def test_struct_rejects_field_with_only_count(collect_diagnostics):
    (error,) = collect_diagnostics(" .struct point\n :5\n .ends")
    assert (error.location.line, error.message) == (2, "expected a field's name and its type")
