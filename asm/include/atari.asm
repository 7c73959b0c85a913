; The addresses of the Atari XL/XE: OS variables, hardware registers and ROM entry points.
;
; Tools read this file too, so each entry keeps one form: NAME = $address ; meaning
; A meaning ends in "(word)" or "(N bytes)" when the variable is longer than a byte, and starts with "read:" or
; "write:" when the register only works one way. Numbers that are not addresses are in constants.asm.

; Page zero: start-up
LNFLG  = $00 ; free for diagnostics
NGFLAG = $01 ; 1 when memory passed its check
CASINI = $02 ; start-up routine of a program booted from tape (word)
RAMLO  = $04 ; pointer used while clearing memory and booting (word)
TRAMSZ = $06 ; non-zero when a cartridge is to be started
CMCMD  = $07 ; command flag of add-on modem handlers
WARMST = $08 ; 0 in a cold start, $FF after Reset
BOOTQ  = $09 ; what has booted: bit 0 a disk, bit 1 a tape
DOSVEC = $0A ; where a program jumps to leave for DOS (word)
DOSINI = $0C ; routine that Reset calls when a disk has booted (word)
APPMHI = $0E ; the screen may not be placed below this address (word)

; Page zero: interrupts
POKMSK = $10 ; shadow of IRQEN
BRKKEY = $11 ; 0 once Break has been pressed
RTCLOK = $12 ; frames since power-on, high byte first (3 bytes)
BUFADR = $15 ; pointer of the disk handler (word)
ICCOMT = $17 ; CIO's command index
DSKFMS = $18 ; pointer of the DOS file manager (word)
DSKUTL = $1A ; pointer of the DOS menu (word)
ABUFPT = $1C ; reserved for parallel devices (4 bytes)

; Page zero: CIO's working copy of the IOCB
ICHIDZ = $20 ; handler's offset in HATABS
ICDNOZ = $21 ; unit number
ICCOMZ = $22 ; command
ICSTAZ = $23 ; status
ICBALZ = $24 ; buffer address, low
ICBAHZ = $25 ; buffer address, high
ICPTLZ = $26 ; put-byte routine minus 1, low
ICPTHZ = $27 ; put-byte routine minus 1, high
ICBLLZ = $28 ; buffer length, low
ICBLHZ = $29 ; buffer length, high
ICAX1Z = $2A ; auxiliary byte 1
ICAX2Z = $2B ; auxiliary byte 2
ICSPRZ = $2C ; CIO's pointer to the handler (word)
ICIDNO = $2E ; channel number times 16
CIOCHR = $2F ; the byte being moved

; Page zero: serial bus
STATUS = $30 ; result of the transfer in progress
CHKSUM = $31 ; checksum of the frame
BUFRLO = $32 ; next byte to move, low
BUFRHI = $33 ; next byte to move, high
BFENLO = $34 ; end of the buffer, low
BFENHI = $35 ; end of the buffer, high
LTEMP  = $36 ; scratch of the handler loader (word)
BUFRFL = $38 ; $FF when the buffer is full
RECVDN = $39 ; $FF when the frame has arrived
XMTDON = $3A ; $FF when the frame has gone
CHKSNT = $3B ; $FF when the checksum has gone
NOCKSM = $3C ; non-zero when no checksum follows the data
BPTR   = $3D ; position in the tape buffer
FTYPE  = $3E ; bit 7 set for short gaps between tape records
FEOF   = $3F ; non-zero at the end of a tape file
FREQ   = $40 ; beeps left to sound
SOUNDR = $41 ; 0 silences the serial bus
CRITIC = $42 ; non-zero skips the second stage of the VBI
FMSZPG = $43 ; scratch of the DOS file manager (7 bytes)
ZCHAIN = $4A ; pointer of the handler chain (word)

; Page zero: screen
DSTAT  = $4C ; status of the screen and keyboard handlers
ATRACT = $4D ; attract mode's timer; colours cycle from $80
DRKMSK = $4E ; brightness mask of attract mode
COLRSH = $4F ; colour change of attract mode
TMPCHR = $50 ; scratch of the screen handler
HOLD1  = $51 ; scratch of the screen handler
LMARGN = $52 ; left margin
RMARGN = $53 ; right margin
ROWCRS = $54 ; cursor row
COLCRS = $55 ; cursor column (word)
DINDEX = $57 ; graphics mode of the screen
SAVMSC = $58 ; address of screen memory (word)
OLDROW = $5A ; row at which a line starts
OLDCOL = $5B ; column at which a line starts (word)
OLDCHR = $5D ; the character under the cursor
OLDADR = $5E ; address of the cursor (word)
FKDEF  = $60 ; table for the 1200XL's function keys (word)
PALNTS = $62 ; 0 on NTSC, 1 on PAL
LOGCOL = $63 ; cursor's position in the logical line
ADRESS = $64 ; pointer of the screen handler (word)
MLTTMP = $66 ; pointer of the screen handler (word)
SAVADR = $68 ; pointer of the screen handler (word)
RAMTOP = $6A ; first page above the screen
BUFCNT = $6B ; characters left in the line being read
BUFSTR = $6C ; row and column at which input began (2 bytes)
BITMSK = $6E ; scratch of the screen handler
SHFAMT = $6F ; scratch of the screen handler
ROWAC  = $70 ; scratch of line drawing (word)
COLAC  = $72 ; scratch of line drawing (word)
ENDPT  = $74 ; length of the line being drawn (word)
DELTAR = $76 ; height of the line being drawn
DELTAC = $77 ; width of the line being drawn (word)
KEYDEF = $79 ; table from key code to ATASCII (word)
SWPFLG = $7B ; $FF while the text window's cursor is swapped in
HOLDCH = $7C ; the key being decoded
INSDAT = $7D ; scratch of the editor
COUNTR = $7E ; points left to draw (word)

; Page zero: floating point
FR0    = $D4 ; first operand and result (6 bytes)
FRE    = $DA ; extension of FR0 (6 bytes)
FR1    = $E0 ; second operand (6 bytes)
FR2    = $E6 ; working register (6 bytes)
FRX    = $EC ; scratch
EEXP   = $ED ; exponent being worked out
NSIGN  = $EE ; sign of the number
ESIGN  = $EF ; sign of the exponent
FCHRFL = $F0 ; scratch of AFP
DIGRT  = $F1 ; scratch of AFP
CIX    = $F2 ; offset into the text at INBUFF
INBUFF = $F3 ; text for AFP, or from FASC (word)
ZTEMP1 = $F5 ; scratch (word)
ZTEMP4 = $F7 ; scratch (word)
ZTEMP3 = $F9 ; scratch (word)
RADFLG = $FB ; 0 for radians, 6 for degrees
FLPTR  = $FC ; pointer to a number (word)
FPTR2  = $FE ; pointer to a polynomial's coefficients (word)

; Page two: interrupt vectors and timers
VDSLST = $0200 ; display list interrupt (word)
VPRCED = $0202 ; serial bus proceed line (word)
VINTER = $0204 ; serial bus interrupt line (word)
VBREAK = $0206 ; BRK instruction (word)
VKEYBD = $0208 ; key pressed (word)
VSERIN = $020A ; serial byte arrived (word)
VSEROR = $020C ; serial output needs a byte (word)
VSEROC = $020E ; serial output finished (word)
VTIMR1 = $0210 ; POKEY timer 1 (word)
VTIMR2 = $0212 ; POKEY timer 2 (word)
VTIMR4 = $0214 ; POKEY timer 4 (word)
VIMIRQ = $0216 ; every IRQ (word)
CDTMV1 = $0218 ; frame timer 1, which calls CDTMA1 (word)
CDTMV2 = $021A ; frame timer 2, which calls CDTMA2 (word)
CDTMV3 = $021C ; frame timer 3, which clears CDTMF3 (word)
CDTMV4 = $021E ; frame timer 4, which clears CDTMF4 (word)
CDTMV5 = $0220 ; frame timer 5, which clears CDTMF5 (word)
VVBLKI = $0222 ; immediate vertical blank interrupt (word)
VVBLKD = $0224 ; deferred vertical blank interrupt (word)
CDTMA1 = $0226 ; routine of frame timer 1 (word)
CDTMA2 = $0228 ; routine of frame timer 2 (word)
CDTMF3 = $022A ; flag of frame timer 3
SRTIMR = $022B ; frames until the held key repeats
CDTMF4 = $022C ; flag of frame timer 4
INTEMP = $022D ; scratch of SETVBV
CDTMF5 = $022E ; flag of frame timer 5
SDMCTL = $022F ; shadow of DMACTL
SDLSTL = $0230 ; shadow of DLISTL: the display list's address (word)
SDLSTH = $0231 ; shadow of DLISTH
SSKCTL = $0232 ; shadow of SKCTL
LCOUNT = $0233 ; scratch of the handler loader
LPENH  = $0234 ; shadow of PENH
LPENV  = $0235 ; shadow of PENV
BRKKY  = $0236 ; Break key's interrupt (word)
VPIRQ  = $0238 ; parallel device's interrupt (word)

; Page two: serial bus and boot
CDEVIC = $023A ; command frame: device
CCOMND = $023B ; command frame: command
CAUX1  = $023C ; command frame: auxiliary byte 1
CAUX2  = $023D ; command frame: auxiliary byte 2
TEMP   = $023E ; a device's one-byte answer
ERRFLG = $023F ; non-zero when the device reported an error
DFLAGS = $0240 ; first byte of the boot sector
DBSECT = $0241 ; boot sectors left to load
BOOTAD = $0242 ; where the boot sectors load (word)
COLDST = $0244 ; non-zero turns Reset into a cold start
RECLEN = $0245 ; record length of the handler loader
DSKTIM = $0246 ; seconds allowed for formatting a disk
PDVMSK = $0247 ; a bit for each parallel device present
SHPDVS = $0248 ; shadow of PDVS
PDIMSK = $0249 ; a bit for each parallel device that interrupts
RELADR = $024A ; address of the handler loader (word)
PPTMPA = $024C ; A saved for a parallel device
PPTMPX = $024D ; X saved for a parallel device

; Page two: screen, sticks and keyboard
CHSALT = $026B ; page of the other font
VSFLAG = $026C ; scanlines of fine scrolling left
KEYDIS = $026D ; non-zero turns the keyboard off
FINE   = $026E ; non-zero asks for a fine-scrolling text screen
GPRIOR = $026F ; shadow of PRIOR
PADDL0 = $0270 ; paddle 0
PADDL1 = $0271 ; paddle 1
PADDL2 = $0272 ; paddle 2
PADDL3 = $0273 ; paddle 3
PADDL4 = $0274 ; copy of paddle 0
PADDL5 = $0275 ; copy of paddle 1
PADDL6 = $0276 ; copy of paddle 2
PADDL7 = $0277 ; copy of paddle 3
STICK0 = $0278 ; stick 0; a clear bit is pushed: 1 up, 2 down, 4 left, 8 right
STICK1 = $0279 ; stick 1
STICK2 = $027A ; copy of stick 0
STICK3 = $027B ; copy of stick 1
PTRIG0 = $027C ; button of paddle 0; 0 is pressed
PTRIG1 = $027D ; button of paddle 1
PTRIG2 = $027E ; button of paddle 2
PTRIG3 = $027F ; button of paddle 3
PTRIG4 = $0280 ; copy of the button of paddle 0
PTRIG5 = $0281 ; copy of the button of paddle 1
PTRIG6 = $0282 ; copy of the button of paddle 2
PTRIG7 = $0283 ; copy of the button of paddle 3
STRIG0 = $0284 ; button of stick 0; 0 is pressed
STRIG1 = $0285 ; button of stick 1
STRIG2 = $0286 ; copy of the button of stick 0
STRIG3 = $0287 ; copy of the button of stick 1
HIBYTE = $0288 ; scratch of the handler loader
WMODE  = $0289 ; $80 while the tape is open for writing
BLIM   = $028A ; bytes in the tape buffer
IMASK  = $028B ; reserved
JVECK  = $028C ; the IRQ handler being entered (word)
NEWADR = $028E ; address of the handler loader (word)
TXTROW = $0290 ; text window's cursor row
TXTCOL = $0291 ; text window's cursor column (word)
TINDEX = $0293 ; text window's graphics mode
TXTMSC = $0294 ; address of the text window (word)
TXTOLD = $0296 ; text window's OLDROW to OLDADR (6 bytes)
CRETRY = $029C ; tries left for a command frame
HOLD3  = $029D ; scratch of the screen handler
SUBTMP = $029E ; scratch of the screen handler
HOLD2  = $029F ; scratch of the screen handler
DMASK  = $02A0 ; the bits of the pixel in its byte
TMPLBT = $02A1 ; scratch of the editor
ESCFLG = $02A2 ; $80 after Esc
TABMAP = $02A3 ; a bit for each tab stop (15 bytes)
LOGMAP = $02B2 ; a bit for each row that starts a logical line (4 bytes)
INVFLG = $02B6 ; $80 while keys type inverse video
FILFLG = $02B7 ; non-zero while a line fills
TMPROW = $02B8 ; scratch of the screen handler
TMPCOL = $02B9 ; scratch of the screen handler (word)
SCRFLG = $02BB ; rows scrolled by the last character
HOLD4  = $02BC ; scratch of the screen handler
DRETRY = $02BD ; tries left for a whole command
SHFLOK = $02BE ; $00 lower case, $40 capitals, $80 control
BOTSCR = $02BF ; rows of text: 4 with a text window, or else 24
PCOLR0 = $02C0 ; shadow of COLPM0
PCOLR1 = $02C1 ; shadow of COLPM1
PCOLR2 = $02C2 ; shadow of COLPM2
PCOLR3 = $02C3 ; shadow of COLPM3
COLOR0 = $02C4 ; shadow of COLPF0
COLOR1 = $02C5 ; shadow of COLPF1
COLOR2 = $02C6 ; shadow of COLPF2
COLOR3 = $02C7 ; shadow of COLPF3
COLOR4 = $02C8 ; shadow of COLBK
RUNADR = $02C9 ; run address of the handler loader (word)
HIUSED = $02CB ; first byte that the handler loader left free (word)
ZHIUSE = $02CD ; the same in page zero (word)
GBYTEA = $02CF ; the handler loader's source of bytes (word)
LOADAD = $02D1 ; where the handler loader loads (word)
ZLOADA = $02D3 ; the same in page zero (word)
DSCTLN = $02D5 ; sector size for DSKINV (word)
ACMISR = $02D7 ; reserved (word)
KRPDEL = $02D9 ; frames before a key starts to repeat
KEYREP = $02DA ; frames between repeats
NOCLIK = $02DB ; non-zero silences the key click
HELPFG = $02DC ; $11 once Help has been pressed
DMASAV = $02DD ; SDMCTL while the screen is switched off
PBPNT  = $02DE ; position in the printer's buffer
PBUFSZ = $02DF ; length of a printer record
RUNAD  = $02E0 ; where a loaded program starts (word)
INITAD = $02E2 ; routine to call in the middle of loading (word)
RAMSIZ = $02E4 ; pages of RAM
MEMTOP = $02E5 ; last free byte below the screen (word)
MEMLO  = $02E7 ; first free byte above the OS and DOS (word)
HNDLOD = $02E9 ; flag of the handler loader
DVSTAT = $02EA ; a device's answer to a status command (4 bytes)
CBAUDL = $02EE ; tape speed, low
CBAUDH = $02EF ; tape speed, high
CRSINH = $02F0 ; non-zero hides the cursor
KEYDEL = $02F1 ; frames in which the same key counts as bounce
CH1    = $02F2 ; the key before
CHACT  = $02F3 ; shadow of CHACTL
CHBAS  = $02F4 ; shadow of CHBASE: the font's page
NEWROW = $02F5 ; row at which a line ends
NEWCOL = $02F6 ; column at which a line ends (word)
ROWINC = $02F8 ; row step of the line being drawn
COLINC = $02F9 ; column step of the line being drawn
CHAR   = $02FA ; last character in screen code
ATACHR = $02FB ; last character in ATASCII, or the drawing colour
CH     = $02FC ; code of the last key, or $FF for none
FILDAT = $02FD ; colour of a fill
DSPFLG = $02FE ; non-zero shows control characters
SSFLAG = $02FF ; non-zero while Control-1 holds output

; Page three: the device control block, for SIOV
DDEVIC = $0300 ; device
DUNIT  = $0301 ; unit
DCOMND = $0302 ; command
DSTATS = $0303 ; direction, $40 in or $80 out; afterwards the status
DBUFLO = $0304 ; buffer address, low
DBUFHI = $0305 ; buffer address, high
DTIMLO = $0306 ; timeout in units of 64 frames
DUNUSE = $0307 ; unused
DBYTLO = $0308 ; length, low
DBYTHI = $0309 ; length, high
DAUX1  = $030A ; auxiliary byte 1: sector number, low
DAUX2  = $030B ; auxiliary byte 2: sector number, high

; Page three: system
TIMER1 = $030C ; scratch of the tape handler (word)
ADDCOR = $030E ; scratch of the tape handler
CASFLG = $030F ; non-zero while SIO drives the tape
TIMER2 = $0310 ; scratch of the tape handler (word)
TEMP1  = $0312 ; scratch of SIO (word)
PTIMOT = $0314 ; printer's timeout
TEMP3  = $0315 ; scratch of SIO
SAVIO  = $0316 ; scratch of the tape handler
TIMFLG = $0317 ; 0 once SIO has timed out
STACKP = $0318 ; stack pointer on entry to SIO
TSTAT  = $0319 ; scratch of SIO
HATABS = $031A ; device letters and their handlers' tables (35 bytes)
PUPBT1 = $033D ; $5C once a cold start has finished
PUPBT2 = $033E ; $93 once a cold start has finished
PUPBT3 = $033F ; $25 once a cold start has finished

; Page three: the IOCB of channel 0; add 16 for each further channel
ICHID  = $0340 ; handler's offset in HATABS, or $FF when closed
ICDNO  = $0341 ; unit number
ICCOM  = $0342 ; command
ICSTA  = $0343 ; status
ICBAL  = $0344 ; buffer address, low
ICBAH  = $0345 ; buffer address, high
ICPTL  = $0346 ; put-byte routine minus 1, low
ICPTH  = $0347 ; put-byte routine minus 1, high
ICBLL  = $0348 ; buffer length, low
ICBLH  = $0349 ; buffer length, high
ICAX1  = $034A ; auxiliary byte 1: 4 reads, 8 writes, 12 does both
ICAX2  = $034B ; auxiliary byte 2
ICAX3  = $034C ; auxiliary byte 3
ICAX4  = $034D ; auxiliary byte 4
ICAX5  = $034E ; auxiliary byte 5
ICAX6  = $034F ; auxiliary byte 6

; Pages three to five: flags and buffers
PRNBUF = $03C0 ; printer's buffer (40 bytes)
SUPERF = $03E8 ; non-zero when the last key was a cursor jump
CKEY   = $03E9 ; non-zero when Start was held at power-on
CASSBT = $03EA ; non-zero while booting from tape
CARTCK = $03EB ; checksum of the cartridge, compared on Reset
DERRF  = $03EC ; status of the last failed screen open
ACMVAR = $03ED ; reserved (11 bytes)
BASICF = $03F8 ; non-zero keeps BASIC off after Reset
MINTLK = $03F9 ; reserved
GINTLK = $03FA ; TRIG3 at start-up: 1 with a cartridge
CHLINK = $03FB ; head of the handler chain (word)
CASBUF = $03FD ; tape and boot buffer (131 bytes)
LBUFF  = $0580 ; text buffer of FASC (96 bytes)
PLYARG = $05E0 ; argument of PLYEVL (6 bytes)
FPSCR  = $05E6 ; floating-point scratch (6 bytes)
FPSCR1 = $05EC ; floating-point scratch (6 bytes)

; Cartridge header
CARTCS = $BFFA ; cartridge's start address (word)
CART   = $BFFC ; 0 when a cartridge is present
CARTFG = $BFFD ; bit 0 boot a disk, bit 2 start the cartridge, bit 7 diagnostic
CARTAD = $BFFE ; cartridge's set-up routine (word)

; GTIA, written
HPOSP0 = $D000 ; write: position of player 0
HPOSP1 = $D001 ; write: position of player 1
HPOSP2 = $D002 ; write: position of player 2
HPOSP3 = $D003 ; write: position of player 3
HPOSM0 = $D004 ; write: position of missile 0
HPOSM1 = $D005 ; write: position of missile 1
HPOSM2 = $D006 ; write: position of missile 2
HPOSM3 = $D007 ; write: position of missile 3
SIZEP0 = $D008 ; write: width of player 0
SIZEP1 = $D009 ; write: width of player 1
SIZEP2 = $D00A ; write: width of player 2
SIZEP3 = $D00B ; write: width of player 3
SIZEM  = $D00C ; write: widths of the missiles
GRAFP0 = $D00D ; write: shape of player 0
GRAFP1 = $D00E ; write: shape of player 1
GRAFP2 = $D00F ; write: shape of player 2
GRAFP3 = $D010 ; write: shape of player 3
GRAFM  = $D011 ; write: shapes of the missiles
COLPM0 = $D012 ; write: colour of player and missile 0
COLPM1 = $D013 ; write: colour of player and missile 1
COLPM2 = $D014 ; write: colour of player and missile 2
COLPM3 = $D015 ; write: colour of player and missile 3
COLPF0 = $D016 ; write: colour of playfield 0
COLPF1 = $D017 ; write: colour of playfield 1
COLPF2 = $D018 ; write: colour of playfield 2
COLPF3 = $D019 ; write: colour of playfield 3
COLBK  = $D01A ; write: colour of the background
PRIOR  = $D01B ; write: priorities, fifth player and GTIA mode
VDELAY = $D01C ; write: moves double-line objects down a scanline
GRACTL = $D01D ; write: 1 missiles, 2 players, 4 latch the triggers
HITCLR = $D01E ; write: clears the collisions
CONSOL = $D01F ; console keys, clear when pressed: 1 Start, 2 Select, 4 Option; writing 8 moves the speaker

; GTIA, read
M0PF   = $D000 ; read: playfields that missile 0 hit
M1PF   = $D001 ; read: playfields that missile 1 hit
M2PF   = $D002 ; read: playfields that missile 2 hit
M3PF   = $D003 ; read: playfields that missile 3 hit
P0PF   = $D004 ; read: playfields that player 0 hit
P1PF   = $D005 ; read: playfields that player 1 hit
P2PF   = $D006 ; read: playfields that player 2 hit
P3PF   = $D007 ; read: playfields that player 3 hit
M0PL   = $D008 ; read: players that missile 0 hit
M1PL   = $D009 ; read: players that missile 1 hit
M2PL   = $D00A ; read: players that missile 2 hit
M3PL   = $D00B ; read: players that missile 3 hit
P0PL   = $D00C ; read: players that player 0 hit
P1PL   = $D00D ; read: players that player 1 hit
P2PL   = $D00E ; read: players that player 2 hit
P3PL   = $D00F ; read: players that player 3 hit
TRIG0  = $D010 ; read: button of stick 0; 0 is pressed
TRIG1  = $D011 ; read: button of stick 1
TRIG2  = $D012 ; read: always 1 on an XL
TRIG3  = $D013 ; read: 1 with a cartridge
PAL    = $D014 ; read: 1 on PAL, 15 on NTSC

; Parallel bus
PDVS   = $D1FF ; selects a parallel device; reads as those that interrupt

; POKEY, written
AUDF1  = $D200 ; write: pitch of voice 1
AUDC1  = $D201 ; write: distortion and volume of voice 1
AUDF2  = $D202 ; write: pitch of voice 2
AUDC2  = $D203 ; write: distortion and volume of voice 2
AUDF3  = $D204 ; write: pitch of voice 3
AUDC3  = $D205 ; write: distortion and volume of voice 3
AUDF4  = $D206 ; write: pitch of voice 4
AUDC4  = $D207 ; write: distortion and volume of voice 4
AUDCTL = $D208 ; write: clocks, joined voices and filters
STIMER = $D209 ; write: restarts the timers
SKRES  = $D20A ; write: clears the errors in SKSTAT
POTGO  = $D20B ; write: starts reading the paddles
SEROUT = $D20D ; write: serial byte to send
IRQEN  = $D20E ; write: enables interrupts
SKCTL  = $D20F ; write: serial and keyboard control

; POKEY, read
POT0   = $D200 ; read: paddle 0
POT1   = $D201 ; read: paddle 1
POT2   = $D202 ; read: paddle 2
POT3   = $D203 ; read: paddle 3
POT4   = $D204 ; read: paddle 4
POT5   = $D205 ; read: paddle 5
POT6   = $D206 ; read: paddle 6
POT7   = $D207 ; read: paddle 7
ALLPOT = $D208 ; read: a bit for each paddle still being read
KBCODE = $D209 ; read: code of the last key
RANDOM = $D20A ; read: a random byte
SERIN  = $D20D ; read: serial byte received
IRQST  = $D20E ; read: a clear bit for each pending interrupt
SKSTAT = $D20F ; read: serial and keyboard status

; PIA
PORTA  = $D300 ; sticks 0 and 1
PORTB  = $D301 ; banking: bit 0 OS on, bit 1 BASIC off, bit 7 self-test off, the rest extended RAM
PACTL  = $D302 ; control of port A and the tape motor
PBCTL  = $D303 ; control of port B and the serial command line

; ANTIC
DMACTL = $D400 ; write: playfield width and DMA
CHACTL = $D401 ; write: inverse, blanked and upside-down characters
DLISTL = $D402 ; write: display list address, low
DLISTH = $D403 ; write: display list address, high
HSCROL = $D404 ; write: fine scroll across
VSCROL = $D405 ; write: fine scroll down
PMBASE = $D407 ; write: page of the players and missiles
CHBASE = $D409 ; write: page of the font
WSYNC  = $D40A ; write: waits for the end of the scanline
VCOUNT = $D40B ; read: the scanline, halved
PENH   = $D40C ; read: light pen across
PENV   = $D40D ; read: light pen down
NMIEN  = $D40E ; write: $80 enables DLIs, $40 the VBI
NMIRES = $D40F ; write: clears NMIST
NMIST  = $D40F ; read: $80 after a DLI, $40 after a VBI

; ROM: floating point
AFP    = $D800 ; text at INBUFF+CIX to FR0
FASC   = $D8E6 ; FR0 to text at INBUFF
IFP    = $D9AA ; integer in FR0 to floating point
FPI    = $D9D2 ; FR0 to an integer
ZFR0   = $DA44 ; clears FR0
ZF1    = $DA46 ; clears the six bytes of page zero at X
FSUB   = $DA60 ; FR0 = FR0 - FR1
FADD   = $DA66 ; FR0 = FR0 + FR1
FMUL   = $DADB ; FR0 = FR0 * FR1
FDIV   = $DB28 ; FR0 = FR0 / FR1
PLYEVL = $DD40 ; FR0 = the polynomial at X, Y with A coefficients
FLD0R  = $DD89 ; loads FR0 from the address in X, Y
FLD0P  = $DD8D ; loads FR0 from FLPTR
FLD1R  = $DD98 ; loads FR1 from the address in X, Y
FLD1P  = $DD9C ; loads FR1 from FLPTR
FST0R  = $DDA7 ; stores FR0 at the address in X, Y
FST0P  = $DDAB ; stores FR0 at FLPTR
FMOVE  = $DDB6 ; FR1 = FR0
EXP    = $DDC0 ; FR0 = e to the power FR0
EXP10  = $DDCC ; FR0 = 10 to the power FR0
LOG    = $DECD ; FR0 = natural logarithm of FR0
LOG10  = $DED1 ; FR0 = base-10 logarithm of FR0

; ROM: fonts and handler tables
ICSORG = $CC00 ; international font (1024 bytes)
DCSORG = $E000 ; standard font (1024 bytes)
EDITRV = $E400 ; table of E:, the editor (16 bytes)
SCRENV = $E410 ; table of S:, the screen (16 bytes)
KEYBDV = $E420 ; table of K:, the keyboard (16 bytes)
PRINTV = $E430 ; table of P:, the printer (16 bytes)
CASETV = $E440 ; table of C:, the tape (16 bytes)
GPDVV  = $E48F ; table for parallel devices (16 bytes)

; ROM: entry points
DISKIV = $E450 ; sets up the disk handler
DSKINV = $E453 ; reads, writes or formats through the device control block
CIOV   = $E456 ; runs the command in the IOCB at X
SIOV   = $E459 ; runs the command in the device control block
SETVBV = $E45C ; sets timer A (1 to 5) or a VBI vector (6, 7) to X high, Y low
SYSVBV = $E45F ; ends an immediate VBI handler
XITVBV = $E462 ; ends a deferred VBI handler
SIOINV = $E465 ; sets up the serial bus
SENDEV = $E468 ; prepares POKEY to send
INTINV = $E46B ; sets up interrupts
CIOINV = $E46E ; closes every channel
BLKBDV = $E471 ; where the OS goes with nothing to run
WARMSV = $E474 ; warm start
COLDSV = $E477 ; cold start
RBLOKV = $E47A ; reads a tape record
CSOPIV = $E47D ; opens the tape for reading
PUPDIV = $E480 ; power-on display
SLFTSV = $E483 ; self test
PHENTV = $E486 ; adds device X with its table at A high, Y low to HATABS
PHUNLV = $E489 ; unlinks a loaded handler
PHINIV = $E48C ; links and sets up a loaded handler

; ROM: the processor's vectors
NMIVEC = $FFFA ; NMI (word)
RESVEC = $FFFC ; reset (word)
IRQVEC = $FFFE ; IRQ and BRK (word)
