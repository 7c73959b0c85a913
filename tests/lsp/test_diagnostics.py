"""Errors as the user types, and the choice of the program that reports them."""

import pytest
from lsprotocol import types

from tests.support.lsp_client import LspSession, format_location

QUICK_MAIN = "INCLUDE [ lib/hero.qik ]\nBYTE [ LIVES ]\nMAIN\n  .DIE\nENDMAIN\n"
QUICK_INCLUDE = "PROC DIE\nBEGIN\n  LIVES-\nENDPROC\n"


def test_diagnostics_follow_unsaved_text(session, open_file):
    path = open_file("a.asm", " org $2000\n lda #1\n")
    assert session.list_problems() == []
    session.edit(path, " org $2000\n lda missing\n")
    assert session.list_problems() == ["a.asm:2:6 MISSING is not defined"]
    assert session.diagnostics[path][0].range.end.character == len(" lda missing")
    session.edit(path, " org $2000\n rts\n")
    assert session.list_problems() == []


def test_diagnostics_of_included_file_come_from_its_closed_main_file(session, write, open_file):
    write("game.qik", QUICK_MAIN)
    path = open_file("lib/hero.qik", QUICK_INCLUDE)
    assert session.list_problems() == []
    session.edit(path, QUICK_INCLUDE.replace("DIE", "PERISH"))
    assert session.list_problems() == ["game.qik:4:3 there is no routine DIE"]
    session.edit(path, QUICK_INCLUDE)
    assert session.list_problems() == []


def test_diagnostics_find_main_file_through_nested_includes_in_other_case(session, write, open_file):
    write("src/main.asm", " org $2000\nspeed = 3\n icl '..\\Lib\\OUTER'\n")
    write("lib/outer.asm", " icl 'inner.inc'\n")
    open_file("lib/inner.inc", " lda #speed\n lda #size\n")
    assert session.list_problems() == ["inner.inc:2:7 SIZE is not defined"]


def test_diagnostics_ignore_program_that_includes_another_file_of_the_same_name(session, write, open_file):
    write("other/main.asm", " org $2000\nspeed = 3\n icl 'part.asm'\n bad\n")
    write("other/part.asm", " rts\n")
    open_file("part.asm", " org $2000\n lda #speed\n")
    assert session.list_problems() == ["part.asm:2:7 SPEED is not defined"]


def test_diagnostics_omit_file_that_only_a_false_branch_includes(session, write, open_file):
    write("main.asm", " org $2000\nspeed = 3\n .if 0\n icl 'console.asm'\n .endif\n")
    open_file("console.asm", " lda #speed\n")
    assert session.list_problems() == []


def test_diagnostics_keep_main_file_whose_build_stops_before_the_include(session, open_file):
    main = open_file("main.asm", " org $2000\nspeed = 3\n icl 'part.asm'\n")
    open_file("part.asm", " lda #speed\n")
    session.edit(main, " org $2000\n .macro half_typed\nspeed = 3\n icl 'part.asm'\n")
    assert session.list_problems() == ["main.asm:2:2 this .macro has no .endm"]


def test_diagnostics_check_file_that_is_not_on_disk(session, tmp_path):
    session.edit(tmp_path / "new.qik", "MAIN\n  X=1\nENDMAIN\n")
    assert session.list_problems() == ["new.qik:2:3 X is not declared"]


def test_diagnostics_check_quick_library_without_main_file(session, open_file):
    open_file("TOOLS.LIB", "PROC A\nBEGIN\n  WEND\nENDPROC\n")
    assert session.list_problems() == ["TOOLS.LIB:3:3 WEND without WHILE"]


def test_diagnostics_omit_include_without_main_file(session, open_file):
    open_file("unit.inc", "procedure Draw;\nbegin\nend;\n")
    assert session.list_problems() == []


@pytest.mark.parametrize("directive", ['.segment "CODE"', ".export _main", "*= $2000"])
def test_diagnostics_name_other_assembler_once(session, open_file, directive):
    path = open_file("main.s", f" {directive}\n .res 3\n .addr 5\n")
    assert [item.severity for item in session.diagnostics[path]] == [types.DiagnosticSeverity.Information]


def test_diagnostics_relate_error_in_macro_to_its_call(session, open_file):
    path = open_file("a.asm", " org $2000\n .macro load\n lda :1\n .endm\n load missing\n")
    (diagnostic,) = session.diagnostics[path]
    assert [format_location(note.location) for note in diagnostic.related_information] == ["a.asm:5:2"]


def test_diagnostics_report_warning_of_successful_build(session, open_file):
    path = open_file("a.qik", "Title\nMAIN\nENDMAIN\n")
    assert [diagnostic.severity for diagnostic in session.diagnostics[path]] == [types.DiagnosticSeverity.Warning]


def test_diagnostics_of_code_generation_follow_those_of_the_checks(session, open_file):
    path = open_file("a.qik", "MAIN\nASM\n nop\nENDASM\nENDMAIN\n")
    session.edit(path, "MAIN\nASM\n lda missing\nENDASM\nENDMAIN\n")
    session.wait_for_diagnostics(path)
    assert session.list_problems() == ["a.qik:3:2 MISSING is not defined"]


def test_diagnostics_of_code_generation_persist_through_an_edit(session, open_file):
    path = open_file("a.qik", "MAIN\nASM\n lda missing\nENDASM\nENDMAIN\n")
    session.edit(path, "\n" + session.texts[path])
    assert session.list_problems() == ["a.qik:4:2 MISSING is not defined"]


def test_diagnostics_cover_assembly_file_of_quick_program(session, write, open_file):
    write("a.qik", "MAIN\nASM\nspeed = 3\n icl 'part.asm'\nENDASM\nENDMAIN\n")
    path = open_file("part.asm", " lda #speed\n")
    session.edit(path, " lda #speed\n lda #size\n")
    assert session.list_problems() == ["part.asm:2:7 SIZE is not defined"]


def test_diagnostics_are_cleared_when_document_closes(session, open_file):
    path = open_file("a.asm", " bad\n")
    session.close_document(path)
    session.wait_for_diagnostics(path)
    assert session.list_problems() == []


def test_diagnostics_notice_created_include(session, write, open_file):
    path = open_file("a.asm", " org $2000\n icl 'part.asm'\n")
    assert len(session.list_problems()) == 1
    event = types.FileEvent(write("part.asm", " rts\n").as_uri(), types.FileChangeType.Created)
    session.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    session.wait_for_diagnostics(path)
    assert session.list_problems() == []


def test_diagnostics_notice_changed_include_without_notification(session, write, open_file):
    write("part.asm", "old = 1\n")
    path = open_file("a.asm", " org $2000\n icl 'part.asm'\n lda #old\n")
    write("part.asm", "newer = 1\n")
    session.edit(path)
    assert session.list_problems() == ["a.asm:3:7 OLD is not defined"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" org $2000\r\n\r\n lda x1\r\n", "3:6"),
        ("\ufeff lda x1\n org $2000\n", "1:7"),
        (" org $2000 ; \f\x1c\x85\n lda x1\n", "2:6"),
        (" org $2000\n /* \U0001f40d */ lda x1\n", "2:15"),
    ],
)
def test_diagnostics_use_lines_and_columns_of_the_protocol(session, open_file, text, expected):
    open_file("a.asm", text)
    assert f"a.asm:{expected} X1 is not defined" in session.list_problems()


def test_diagnostics_use_uris_through_symbolic_link(session, write, tmp_path):
    write("real/part.asm", " bad\n")
    write("real/a.asm", " org $2000\n icl 'part.asm'\n")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    session.set_root(tmp_path / "link")
    session.edit(tmp_path / "link" / "a.asm")
    assert session.diagnostics[tmp_path / "link" / "part.asm"]


def test_settings_select_main_file_and_defines(session, write, open_file):
    write("a.asm", " org $2000\n icl 'part.asm'\n")
    main = write("b.asm", " org $2000\n icl 'part.asm'\n")
    session.send_settings({"programs": [{"program": str(main), "defines": {"SPEED": 3}}]})
    path = open_file("part.asm", " lda #speed\n")
    assert session.list_problems() == []
    params = types.ExecuteCommandParams("retrokit.findMainFile", [path.as_uri()])
    assert session.request(types.WORKSPACE_EXECUTE_COMMAND, params) == main.as_uri()


def test_settings_of_wrong_type_get_message(session, open_file):
    session.send_settings({"programs": [{"program": "a.asm", "defines": {"SPEED": "fast"}}]})
    open_file("a.asm", "")
    assert session.messages == ["retrokit settings: programs[0].defines.SPEED must be an integer"]


def test_server_takes_options_from_command_line_and_initialization(write, tmp_path):
    write("shared/part.asm", " lda #speed\n")
    settings = {"programs": [{"program": "b.asm", "defines": {"SIZE": 1}}]}
    session = LspSession(tmp_path, "-D", "SPEED=3", "-I", str(tmp_path / "shared"), settings=settings)
    session.edit(write("a.asm", " org $2000\n icl 'part.asm'\n"))
    session.edit(write("b.asm", " org $2000\n lda #size\n"))
    assert (session.list_problems(), session.close()) == ([], 0)
