"""The commands of 1989 in the default dialect: without the editor's header and without --classic."""

import pytest

DECLARATIONS = "BYTE\n[\nB,C,I\n]\nWORD\n[\nW,V\n]\nARRAY\n[\nA(8),T(6)\n]\n"


def make_source(statements, routines=""):
    return f"{DECLARATIONS}MAIN\n{statements}\nENDMAIN\n{routines}\n".replace("; ", "\n")


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("B-; B-; W-; V=255; V+; ?(B,W,V)", "25465535256"),
        ("W=$1234; B=W; V=B; ?(B,V)", "5252"),
        ("B=-1; W=-2; ?(B,W)", "25565534"),
        ("B=200; SIGN; W=B; ?(B,W); UNSIGN; ?(W)", "-56-56|65480"),
        ("B=255; IF B=-1; ?(1); ENDIF; IF B>-2; ?(2); ENDIF; IF B=511; ?(3); ENDIF", "1|2"),
        ("B=200; SIGN; IF B<0; ?(1); ENDIF; IF B=200; ?(2); ENDIF; W=-5; IF W<3; ?(3); ENDIF", "1|2|3"),
        ("B=200; C=100; ADD(B,C,W); SUB(C,B,V); MULT(B,C,B); ?(W,V,B)", "3006543632"),
        ("W=1000; DIV(W,7,V); DIV(W,0,W); ?(V,W)", "14265535"),
        ("SIGN; W=-7; DIV(W,2,W); DIV(-7,2,V); ?(W,V)", "-3-3"),
        ("W=$F0F0; AND(W,$FF00,V); OR(W,15,W); EOR(W,255,B); ?(V,W,B)", "61440616950"),
        ("B=$81; C=B; I=B; ASLB(B); LSRB(C); ASRB(I); ?(B,C,I)", "264192"),
        ("W=$8081; V=W; ASLW(W); ASRW(V); ?(W,V); LSRW(V); ?(V)", "25849216|24608"),
        ("W=$600; POKE(W,300); V=-1; PEEK(W,V); ?(V); DPOKE(W,1000); DPEEK(1536,V); ?(V)", "44|1000"),
        ("W=$1234; I=2; A(I)=W; B=A(3); V=A(I); A(0)=513; C=A(1); ?(B,V,C)", "1846602"),
        ("W=258; A(W)=7; B=A(2); T(1)=A(2); C=T(1); ?(B,C)", "77"),
        ('A="too long for it"; ?(A); T=A; ?(T); I=2; A(I)=T; ?(A); A(1)="x"; ?(A)', "too lon|too l|totoo l|tx"),
        ('I=6; A="123456"; A(I)="abc"; ?(A)', "123456a"),
        ("DATA(A); [; 1,$0302,-1; 255; ]; W=A(0); V=A(2); ?(W,V)", "51365283"),
        ("W=$600; DATA(W); [; 9,8; ]; PEEK($601,B); ?(B)", "8"),
        ("REPEAT; DATA(A); [; 5; ]; B=A(0); A(0)=0; ADD(C,B,C); UNTIL C=10; ?(C)", "10"),
        ("WHILE B<3; B+; ?(B);; WEND; WHILE B>9; ?(9); WEND", "123"),
        ("-1; B+; REPEAT; IF B<3; JUMP(1); ENDIF; JUMP(20); UNTIL B=0; ?(0); -20; ?(B)", "3"),
        ("VADR(V,W); DPOKE(W,999); ?(V)", "999"),
        ("B=5; C=6; B=5; -1; B=5; ?(B); B=7; C+; IF C<8; JUMP(1); ENDIF", "5|5"),
        ('A="abcdef"; VADR(A,W); ADD(W,1,V); BMOVE(W,V,4); ?(A); FMOVE(V,W,5); ?(A)', "aabcdf|abcdff"),
        ("DATA($600); [; $E8,$88,$0A,$60; ]; CALL(4,5,6,$600); REGA(B); REGX(C); REGY(I); ?(B,C,I)", "865"),
        ("B=4; INLINE; [; $EE,B,$38; ]; REGP(C); AND(C,1,C); ?(B,C)", "51"),
        ('POS(9,1); ?("a*b",1);; PRINT; PRINT ("c") * comment', "|a*b1|c"),
    ],
)
def test_legacy_statement_prints_expected_output(capture_output, statements, expected):
    assert capture_output(make_source(statements)) == expected


def test_proc_copies_parameters_and_preserves_locals(capture_output):
    routine = "PROC P; IN; BYTE; [; B; ]; ARRAY; [; S(4); ]; OUT; WORD; [; R; ]; ARRAY; [; O(9); ]"
    routine += "; LOCAL; BYTE; [; N; ]; BEGIN; N+; B+; MULT(B,N,R); O=S; ENDPROC"
    assert capture_output(make_source('B=99; .P(B,"hello",W,A); .P(199,A,V,T); ?(B,W,V,T)', routine)) == "99100400hel"


def test_jump_reaches_label_of_another_routine(capture_output):
    assert capture_output(make_source("-5; B+; ?(B);; IF B<3; .P; ENDIF", "PROC P; BEGIN; JUMP(5); ENDPROC")) == "123"


def test_extension_keywords_are_not_reserved(capture_output):
    names = "FOR,NEXT,RETURN,EXIT,CONST,SELECT,CASE,NOT,THEN,ELSEIF,ASM,MOD,TO,LEN,MIN,MEMORY,SIGNED,STEP,OF"
    counting = "".join(f"{name}=1\n{name}+\nIF {name}=2\nADD(SUM,{name},SUM)\nENDIF\n" for name in names.split(","))
    assert capture_output(f"BYTE\n[\nSUM\n{names}\n]\nMAIN\n{counting}?(SUM)\nENDMAIN\n") == "38"


def test_hardware_commands_write_expected_memory(run_program):
    atari = run_program(
        make_source(
            "SETCOL(4,3,6); B=1; C=$12; SETCOL(B,C,C); CHARSET(204); POKE($9001,1); POKE($9200,1); CLR($90,2)"
            "; DATA($600); [; 1,2,3; ]; B=$93; I=255; PLAYER(B,I,3,$600); PLAYER($95,0,0,$600)"
        )
    )
    assert [atari.memory[name] for name in ("COLOR4", "COLOR1", "CHBAS")] == [0x36, 0x22, 204]
    assert (atari.memory[0x9001], atari.memory[0x9200], atari.memory[0x9500]) == (0, 1, 0)
    assert atari.memory[0x93FF:0x9403] == b"\1\2\3\0"


def test_sound_writes_pokey_registers(start_program):
    atari = start_program(make_source("B=2; SOUND(B,60,5,10); SOUND(0,7,1,2)"))
    atari.core.set_sound_logging(True)
    atari.run()
    assert {(4, 60), (5, 0xAA), (0, 7), (1, 0x22), (15, 3)} <= {
        tuple(row)[1:] for row in atari.core.drain_sound_log().tolist()
    }


@pytest.mark.parametrize("lines", ["0", "2", "50", "B"])
def test_sync_waits_scanlines(start_program, lines):
    atari = start_program(
        make_source(
            f"B=9; .BEFORE; SYNC({lines}); .AFTER", "PROC BEFORE; BEGIN; SYNC(1); ENDPROC; PROC AFTER; BEGIN; ENDPROC"
        )
    )
    atari.run_until("BEFORE")
    before = atari.cycles
    atari.run_until("AFTER")
    assert (atari.cycles - before) // 114 in (int(lines.replace("B", "9")) + extra for extra in (0, 1))


def test_input_reads_text_and_numbers(start_program):
    atari = start_program(make_source("INPUT(T); INPUT(A); INPUT(W); INPUT(V); INPUT(B)"))
    atari.keyboard.type("TOO LONG\nHI\n-300\n12X\n 77\n")
    assert atari.memory["T"] == b"TOO L\0"
    assert atari.memory["A"][:3] == b"HI\0"
    assert [atari.memory[name] for name in "WVB"] == [65236, 12, 77]


def test_file_commands_round_trip_data(run_program):
    atari = run_program(
        make_source(
            'A="D:F.DAT"; OPEN(5,8,0,A); LPT("n",7); BPUT(5,0,A); BPUT(5,2,A); CLOSE(5); CLOSE(5)'
            '; I=2; OPEN(I,4,0,"H:F.DAT"); BGET(I,5,T); CLOSE(I); OPEN(1,4,0,"D:NONE"); PEEK($353,B)'
        )
    )
    assert (atari.folder / "F.DAT").read_bytes() == b"n7\x9bD:" == atari.memory["T"][:5]
    assert (atari.memory["A"], atari.memory["B"]) == (b"D:F.DAT\0", 170)


def test_drawing_needs_no_open_channel(run_program):
    atari = run_program(make_source("POKE(87,15); DPOKE(88,$9000); COLOR(2); PLOT(0,1); DRAW(7,1); LOCATE(5,1,W)"))
    assert (atari.memory[0x9028:0x902B], atari.memory["W"]) == (b"\xaa\xaa\0", 2)
