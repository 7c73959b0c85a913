"""Each syntax form, with the output of MADS 2.1.8 as the expected value."""

import pytest

PRELUDE = "z = $80\nw = $1234\n org $2000\n"

INSTRUCTIONS = [
    (
        " lda #1\n lda z\n lda z,x\n lda w\n lda w,x\n lda w,y\n lda (z,x)\n lda (z),y\n jmp (w)",
        "A901A580B580AD3412BD3412B93412A180B1806C3412",
    ),
    (" lda z,y\n ldx z,y\n stx z,y\n asl\n asl @\n ror @ *16", "B98000B68096800A0A6A"),
    (" lda#1\n lda$80\n lda(z),y\n lda<w\n lda ( z ),y\n lda w , x", "A901A580B180A934B180BD3412"),
    (" lda <w+1\n lda >w+256\n lda #<w+1\n lda #<(w+1)\n lda #-1", "A935A913A935A935A9FF"),
    (" lda z:w&255\n lda a:z,x\n lda.z z\n lda.a z\n sta.w z", "A534BD8000A580AD80008D8000"),
    (" lda w,x+\n sta (z),y-\n lda w,x+2", "BD3412E8918088BD3612"),
    (" lda:sta:iny w,y\n lda:cmp:req 20", "B93412993412C8A514C514F0FC"),
    (" lda x1:#1\n sta x1\n sta y1:w,x\n inc y1+1", "A9018D01209D3412EE0720"),
    (
        " lax z\n sax z\n aso w\n rln z\n lse z\n rrd z\n dcp z\n isb z\n anc #1\n alr #1\n arr #1\n sbx #1",
        "A78087800F3412278047806780C780E7800B014B016B01CB01",
    ),
    (
        " sha w,y\n shs w,y\n shx w,y\n shy w,x\n ane #1\n anx #1\n las w,y\n npo\n cim\n dop #1\n top w",
        "9F34129B34129E34129C34128B01AB01BB34121A0280010C3412",
    ),
]

PSEUDO_INSTRUCTIONS = [
    (
        " mva #1 z\n mvx z w\n mvy w,x z,x\n mva #' ' z\n mva:rne w,x w+1,x+",
        "A9018580A6808E3412BC34129480A9208580BD34129D3512E8D0F7",
    ),
    (" mwa #w z\n mwx #$101 z\n mwy z w", "A9348580A9128581A20186808681A4808C3412A4818C3512"),
    ("l mwa #l-$2000 z\n mwa #0 z", "A9008580A9008581A90085808581"),
    ("l nop\nhere=l-$2000\n mwa #here z", "EAA9008580A9008581"),
    (
        " mwa (z),y w\n mwa w,y (z),y\n mwa #w (z),y+\n mwa w,x+ z",
        "B1808D3412C8B1808D3512B934129180C8B934129180A9349180C8A9129180C8BD3412E88580BD35128581",
    ),
    (" opt r+\n mva #0 z\n mva #0 w\nl mva #1 z", "A90085808D3412A9018580"),
    (
        " add #1\n sub z\n adb z #1\n sbb z w z+1\n adb @ z w\n adb #1 z",
        "18690138E580A5801869018580A58038ED341285811865808D3412A9011865808580",
    ),
    (
        " adw z #1\n adw z #w\n sbw z #1\n sbw z w z\n adw (z),y #1 w,y",
        "18A580690185809002E68118A58069348580A5816912858138A580E9018580B002C68138A580ED34128580A581ED3512858118B1806901993412C8B1806900993412",
    ),
    (
        " inw z\n dew w\n inl z\n ded z",
        "E680D002E681AD3412D003CE3512CE3412E680D006E681D002E682A580D00EA581D008A582D002C683C682C681C680",
    ),
    (
        " cpb z #1\n cpw z #w\n cpd z w",
        "A580C901A581C912D004A580C934A583CD3712D013A582CD3612D00CA581CD3512D005A580CD3412",
    ),
    ("l jeq l\n jne far\n :130 dta 0\nfar jcc l", "F0FEF0034C892" + "00" * 130 + "0B0034C0020"),
    (" seq\n mwa #1 z\n scc:inc z\n inx\n rne\n phr\n plr", "F008A9018580A90085819002E680E8D0FD488A48984868A868AA68"),
    (".macro two\n inx\n iny\n.endm\n seq:two\n seq\n two", "F002E8C8F001E8C8"),
    (" #if .byte z>#1\n nop\n #else\n inx\n #end", "A580C9019006F004EA4C0D20E8"),
    (
        " #if .word z<=w .and .byte z<>#0 .or .byte z\n nop\n #end",
        "A580F004A901D002A9008D3720A580F004A901D002A9008D3920A581CD3512D005A580CD3412F002B004A901D002A9002D39208D3920A9000900F001EA",
    ),
    (" #while .word z>=#w\n nop\n #end\n #cycle #17", "A581C912D004A580C9349004EA4C002048684868C500"),
]

EXPRESSIONS = [
    (" dta $10,16,%10000,0x10,0q100,'a',\"a\",'a'*", "10101010106161E1"),
    (" dta 1+2*3,[1+2]*3,7/2,-7/2,7%4,~0&15,!5,^$123456", "070903FD030F0012"),
    (" dta 3*5&6,1|2*3,2^3*2,1<<2*3,1+2|4,8-1&3", "0C09020C070B"),
    (" dta a(2*57*93/2,100*3/2*2,64/4/2/2,10-3-2-1)", "7C144B0010000400"),
    (" dta 1=1,1<>1,1<2,2<=1,1&&0,1 .or 0,.not 1", "01000100000100"),
    (" dta .lo(w),.hi(w),a(*),{lda #},{lda z},{lda w},{sta (z),y}", "34120220A9A5AD91"),
]

DATA = [
    (" dta b(1),a(w),l(w),h(w),t($123456),f(1),r(1)", "01341234125634120100000000000001"),
    (" dta c'Ab',d'Ab',\"Ab\"*,'Ab'^,'Ab'+1,c'a''b;'", "41622162A1E241E242636127623B"),
    (" .byte 1,'a'\n .word w\n .long 1\n .dword -1\n .dbyte w", "01613412010000FFFFFFFF1234"),
    (" .by +$80 1 'ab'\n .sb \"G\"+128,\"o\"\n .cb 'ab'\n .wo 1 w\n .he 0 55 AA", "81E1E2A76F61E2010034120055AA"),
    (" .fl 1,0.5,-1e10,3.14159265358979", "4001000000003F5000000000C50100000000400314159265"),
    (" dta sin(0,100,8),a(cos(0,1000,8,1,2))", "0047644700B99CB9C3020000"),
    (" :3 dta #*2\n :2 dta 7,a(w)\n :0 dta 1", "000204073412073412"),
    (" .put[0]=5\n .put[1]=6\n dta .get[1],a(.wget[0])\n .sav 2", "0605060506"),
    (" .enum e\na,b=5,c\n.ende\n dta e.a,e.b,e.c,.len e", "00050601"),
    (" .struct s\na .byte\nb :3 .word\nc .long\n.ends\n dta s.b,s.c,.len s\n lda v.c\nv s", "01070AAD0D20"),
    (" .struct s\na .byte\nb .word\n.ends\nu dta s[1] (1,2)\n lda u[1].b", "010200010200AD0420"),
    (" .array t [4] .word = 9\n 1,2\n .enda\n lda t[2]\n dta .len t", "0100020009000900AD042008"),
    (" .array t[2][3]\n [1][1]=5\n .enda\n lda t[1][2]", "000000000500AD0520"),
    (" .zpvar a1,b1 .word = $90\n .zpvar c1 :3 .byte\n dta a1,b1,c1,.zpvar", "90929497"),
    (" .zpvar a1 .word\n.proc p\n .zpvar b1 .byte\n.endp\n dta a1,p.b1", "8082"),
    (" .var a1=1,b1=w .word\n lda b1\n org $3000\n nop", "FFFF00200620AD05200100341200300030EA"),
]

STRUCTURE = [
    ("@ nop\n@ bne @-\n bne @-1\n bne @+\n@ nop", "EAD0FED0FBD000EA"),
    ("?t=1\n?t++\n?t+=3\n dta ?t\nn set 1\nn set n+1\n dta n", "0502"),
    (" opt ?+\na1 nop\n?l bne ?l\na2 nop\n?l bne ?l", "EAD0FEEAD0FE"),
    (".local a\nb nop\n.local c\nd nop\n.endl\n.endl\n .use a.c\n jmp d\n jmp a.b", "EAEA4C01204C0020"),
    (".local a\nz=1\n dta z,:z\n.endl\n.local +a\n nop\n.endl\n jmp a", "0180EA4C0020"),
    (".proc a,$80\nb lda b\n.endp\n lda a.b\n lda .adr a.b\n dta .len a", "A580A580AD002002"),
    (".proc p(.byte x,y,a) .reg\n rts\n.endp\n p #1,z,#3\n p #1 #2 @", "60A201A480A903200020A201A002200020"),
    (
        ".proc p(.byte k .word l) .var\n rts\n .var k .byte\n .var l .word\n.endp\n p #1 #w",
        "60000000A9018D0120A9348D0220A9128D0320200020",
    ),
    (" m 1 2\n m 1,2,3\n.macro m a,b\n dta :a,:b,:0,%%1\n.endm", "0102020101020301"),
    (".macro m\nl bne l\n .if :1>0\n m :1-1\n .endif\n.endm\n m 2", "D0FED0FED0FE"),
    ('.macro m\n lda :1\n .exitm\n nop\n.endm\n m "z,x"\n m #1', "B580A901"),
    (".rept 2,#*3\nl:1 dta :1,#\n.endr\n jmp l3", "000003014C0220"),
    (".rept 2,#+5\n.rept 2,#\n dta :1\n.endr\n dta :1\n.endr", "000105000106"),
    (" .define five 5\n lda #five", "A905"),
    (".if z=1\n nop\n.elif z=$80\n inx\n.else\n iny\n.endif\n ift w\n dex\n els\n dey\n eif", "E8CA"),
    (".ifdef later\n nop\n.endif\n.ifndef never\n inx\n.endif\nlater=1", "EAE8"),
    (" nop \\ inx \\l iny /* a */\n/* b\n*/\n dta 1,\\\n 2 // c\n* d\n:", "EAE8C80102"),
]

SEGMENTS = [
    (
        " nop\n .ds 2\n nop\n .align 8\n nop\n .align 4,7\n run $2000\n ini w",
        "FFFF00200020EA03200320EA08200B20EA070707E002E1020020E202E3023412",
    ),
    (" nop\n org $600,*\nl jmp l\nend1=*\n org $3000\n dta a(.adr end1)", "FFFF00200020EA012003204C0006003001300420"),
    (" opt f+\n nop\n .ds 2\n nop\n org $2008\n nop", "FFFF00200820EAFFFFEAFFFFFFFFEA"),
    (" opt o-\n nop\n opt o+\n nop\n opt h-\n dta 1", "FFFF01200120EA01"),
    (" .segdef s $3000 $100\n nop\n .segment s\n inx\n .endseg\n nop", "FFFF00200020EA00300030E801200120EA"),
    (" .pages\n nop\n .endpg\n lmb #1\nl nop\n lda #=l", "FFFF00200320EAEAA901"),
]


@pytest.mark.parametrize(
    ("source", "expected"), [*INSTRUCTIONS, *PSEUDO_INSTRUCTIONS, *EXPRESSIONS, *DATA, *STRUCTURE, *SEGMENTS]
)
def test_syntax_output_matches_mads(assemble_source, source, expected):
    """`expected` is the whole file if it starts with FFFF, and otherwise the data of its only segment."""
    program = assemble_source(PRELUDE + source)
    assert (program.xex if expected.startswith("FFFF") else program.xex[6:]).hex().upper() == expected
