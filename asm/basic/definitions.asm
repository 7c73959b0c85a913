; BASIC's variables in page zero, and its tokens. Names in capitals have the address and meaning that Atari documents.
; $CB to $D1 are left to the user's machine code.

; The memory map, in ascending order
LOMEM   = $80 ; 256 bytes: the line being tokenized, and otherwise the line cache
VNTP    = $82 ; variable names, each with bit 7 set in its last character
VNTD    = $84 ; the zero byte that ends the names
VVTP    = $86 ; variable values, eight bytes each
STMTAB  = $88 ; the program's lines, and last the direct line, whose number is $8000
STMCUR  = $8A ; the line being executed
STARP   = $8C ; the contents of strings and arrays
RUNSTK  = $8E ; the frames of GOSUB and FOR
TOPSTK  = $90 ; the first free byte

POKADR  = $95 ; the address of the last POKE
ENTDTD  = $B4 ; the IOCB offset from which lines are read
DATAD   = $B6 ; the number of items that READ has taken from DATALN
DATALN  = $B7 ; the line from which READ takes its next item
STOPLN  = $BA ; the line of the last error or STOP
TRAPLN  = $BC ; the line to go to on an error; from $8000, none
PROMPT  = $C2 ; INPUT's prompt character
ERRSAV  = $C3 ; the number of the last error
COLOR   = $C8 ; the colour of PLOT and DRAWTO
PTABW   = $C9 ; the distance between PRINT's tab stops
LOADFLG = $CA ; non-zero while the program is incomplete; the prompt then executes NEW

; The interpreter
tab_countdown       = $92 ; characters up to the next tab stop
operator            = $93
variable_pointer    = $97 ; a variable's entry; an array element's address less VALUE_OFFSET
source              = $99
destination         = $9B
line_pointer        = $9D
line_length         = $9F
frame_pointer       = $A0 ; see runtime_stack.asm
byte_count          = $A2
size_change         = $A4 ; signed
operator_precedence = $A6
next_statement      = $A7 ; offset in the current line
token_index         = $A8 ; offset in the current line of the last token read
call_handler        = $A9 ; a JMP (handlers) instruction, whose low address byte selects the handler
min_precedence      = $AC
subscript1          = $AD
subscript2          = $AF
factor              = $B1
scratch             = $B3
iocb_offset         = $B5 ; the channel in use, times 16
saved_character     = $B9
target_variable     = $BE ; the left side of an assignment
has_subscript2      = $C0 ; in bit 7
target_has_end      = $C1 ; in bit 7
target_capacity     = $C6
target_start        = $D2
line_number         = FR0

; The tokenizer
output_index        = $94
match_end           = subscript1    ; the offset in LBUFF after the matched name
name_index          = subscript1+1
name_end            = subscript2    ; for a variable, the offset in LBUFF after its name; otherwise 0
statement_start     = subscript2+1
text_start          = factor        ; the offset in LBUFF after the line number
new_variable_count  = factor+1
original_vntd       = $C4

; A string value in FR0
STRING_MARK         = $FF           ; in place of the exponent
string_address      = FR0+2
string_length       = FR0+4

; A line: its number, its length, and statements. A statement: the offset of the next one, its token, and operands.
LINE_LENGTH_OFFSET  = 2
LINE_HEADER_SIZE    = 3
DIRECT_LINE_HIGH    = $80

; A variable's entry: its type, its index, and a number or else three words
VARIABLE_SIZE       = 8
VALUE_OFFSET        = 2             ; the number; or the offset of the contents from STARP
SIZE1_OFFSET        = 4             ; an array's row count; a string's length
SIZE2_OFFSET        = 6             ; an array's column count; a string's capacity
FIRST_FAR_VARIABLE  = $A0           ; the entries of lower tokens are within 256 bytes of VVTP
TYPE_DIMENSIONED    = $01
TYPE_ARRAY          = $40
TYPE_STRING         = $80

FLOAT_SIZE          = 6
EXPONENT_BIAS       = $40
MIN_STACK_POINTER   = $28           ; leaves room for the OS's routines and interrupts
SCREEN_IOCB         = $60
FILE_IOCB           = $70

; Statement tokens; keywords.asm lists them all
STATEMENT_DATA        = $01
STATEMENT_IMPLIED_LET = $36
STATEMENT_ERROR       = $37

; Operand tokens. Those from $80 are variables.
TOKEN_NUMBER        = $0E           ; six bytes follow
TOKEN_STRING        = $0F           ; a length and the characters follow
TOKEN_COMMA         = $12
TOKEN_COLON         = $14
TOKEN_SEMICOLON     = $15
TOKEN_EOL           = $16
TOKEN_GOTO          = $17
TOKEN_GOSUB         = $18
TOKEN_TO            = $19
TOKEN_STEP          = $1A
TOKEN_THEN          = $1B
TOKEN_HASH          = $1C
TOKEN_LESS_EQUAL    = $1D           ; the first of the six comparisons
TOKEN_EQUAL         = $22           ; the last
TOKEN_PLUS          = $25
TOKEN_MINUS         = $26
TOKEN_NOT           = $28
TOKEN_AND           = $2A
TOKEN_OPEN          = $2B
TOKEN_CLOSE         = $2C
TOKEN_ASSIGN        = $2D           ; of a number; the next token is for a string
TOKEN_STRING_LESS_EQUAL = $2F       ; the first of the six comparisons of strings
TOKEN_UNARY_PLUS    = $35           ; the next token is the unary minus
TOKEN_OPEN_SUBSTRING = $37
TOKEN_OPEN_ARRAY    = $38
TOKEN_OPEN_DIM_ARRAY = $39
TOKEN_OPEN_FUNCTION = $3A
TOKEN_OPEN_DIM_STRING = $3B
TOKEN_INNER_COMMA   = $3C           ; between parentheses
TOKEN_STR           = $3D           ; the first function
TOKEN_USR           = $3F
TOKEN_ADR           = $43           ; the last function of a string
TOKEN_COUNT         = $55
COMPARISON_COUNT    = 6

; Skips the next two bytes, as the operand of a BIT.
.macro skip_word
        .byte {bit $FFFF}
.endm
