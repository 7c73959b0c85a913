; The numbers that go with atari.asm: CIO commands, statuses, serial bus codes and ATASCII control characters.

; CIO commands, for ICCOM
CIO_OPEN          = $03
CIO_GET_RECORD    = $05 ; up to the end of a line
CIO_GET_BYTES     = $07
CIO_PUT_RECORD    = $09 ; up to the end of a line
CIO_PUT_BYTES     = $0B
CIO_CLOSE         = $0C
CIO_STATUS        = $0D
CIO_DRAW          = $11 ; S: only
CIO_FILL          = $12 ; S: only

; Bits of ICAX1 in CIO_OPEN
OPEN_APPEND       = $01 ; on E:, reads the cursor's line without waiting for Return
OPEN_DIRECTORY    = $02
OPEN_READ         = $04
OPEN_WRITE        = $08
OPEN_TEXT_WINDOW  = $10 ; S: only
OPEN_KEEP_SCREEN  = $20 ; S: only

; Statuses, in Y and ICSTA or DSTATS; bit 7 marks an error
STATUS_OK         = $01
ERROR_BREAK       = $80
ERROR_IN_USE      = $81
ERROR_NO_DEVICE   = $82
ERROR_WRITE_ONLY  = $83
ERROR_BAD_COMMAND = $84
ERROR_NOT_OPEN    = $85
ERROR_BAD_CHANNEL = $86
ERROR_READ_ONLY   = $87
ERROR_END_OF_FILE = $88
ERROR_TRUNCATED   = $89
ERROR_TIMEOUT     = $8A
ERROR_REFUSED     = $8B
ERROR_FRAMING     = $8C
ERROR_CURSOR      = $8D
ERROR_OVERRUN     = $8E
ERROR_CHECKSUM    = $8F
ERROR_DEVICE      = $90
ERROR_BAD_MODE    = $91
ERROR_UNSUPPORTED = $92
ERROR_NO_MEMORY   = $93

; Serial bus: devices for DDEVIC, commands for DCOMND, directions for DSTATS
SIO_DISK          = $31
SIO_PRINTER       = $40
SIO_TAPE          = $60
SIO_FORMAT        = $21
SIO_PUT           = $50
SIO_READ          = $52
SIO_STATUS        = $53
SIO_WRITE         = $57 ; SIO_PUT, then verify
SIO_RECEIVE       = $40
SIO_SEND          = $80

; What SETVBV sets, in A
VBI_IMMEDIATE     = 6
VBI_DEFERRED      = 7

; ATASCII control characters
ATASCII_ESCAPE      = $1B
ATASCII_UP          = $1C
ATASCII_DOWN        = $1D
ATASCII_LEFT        = $1E
ATASCII_RIGHT       = $1F
ATASCII_CLEAR       = $7D
ATASCII_BACKSPACE   = $7E
ATASCII_TAB         = $7F
ATASCII_EOL         = $9B
ATASCII_DELETE_LINE = $9C
ATASCII_INSERT_LINE = $9D
ATASCII_CLEAR_TAB   = $9E
ATASCII_SET_TAB     = $9F
ATASCII_BELL        = $FD
ATASCII_DELETE      = $FE
ATASCII_INSERT      = $FF
