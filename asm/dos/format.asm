; The constants of the DOS 2 disk format, and the statuses and commands that a DOS adds to CIO.

BOOT_SECTORS         = 3
VTOC_SECTOR          = 360      ; the volume table of contents, which has a set bit for each free sector
DIRECTORY_SECTOR     = 361
EXTENDED_VTOC_SECTOR = 1024     ; enhanced density only
FIRST_EXTENDED       = 720      ; the first sector that DOS 2.0 cannot use

FORMAT_CODE          = 2
VTOC_USABLE_COUNT    = 1        ; offsets in the VTOC
VTOC_FREE_COUNT      = 3
VTOC_BITMAP          = 10
ENHANCED_USABLE      = 1010
; The extended VTOC continues the bitmap, after a copy of the part from sector 48.
COPIED_BITMAP        = VTOC_BITMAP+48/8
EXTENDED_BITMAP      = VTOC_BITMAP+FIRST_EXTENDED/8
BITMAP_END           = VTOC_BITMAP+EXTENDED_VTOC_SECTOR/8

FILE_COUNT           = 64
ENTRY_SECTOR_COUNT   = 1        ; offsets in a directory entry, which starts with its flags
ENTRY_FIRST_SECTOR   = 3
ENTRY_NAME           = 5
STEM_SIZE            = 8
NAME_SIZE            = 11

FLAG_LOCKED          = $20
FLAG_DELETED         = $80
FLAGS_BASIC_FILE     = $42
FLAGS_EXTENDED_FILE  = $03      ; the file uses a sector from FIRST_EXTENDED up
FLAGS_FILE_TYPE      = $C1      ; deleted, in use, and open or extended

; A data sector ends with the file number times 4 plus the next sector's high byte, its low byte, and the byte count.
LINK_SIZE            = 3

DRIVE_DOUBLE_DENSITY = $20      ; in DVSTAT

CIO_RENAME           = 32
CIO_DELETE           = 33
CIO_LOCK             = 35
CIO_UNLOCK           = 36
CIO_POINT            = 37
CIO_NOTE             = 38

ERROR_TOO_MANY_FILES = 161
ERROR_DISK_FULL      = 162
ERROR_BAD_FORMAT     = 163
ERROR_FILE_NUMBER    = 164
ERROR_BAD_NAME       = 165
ERROR_BAD_POSITION   = 166
ERROR_LOCKED         = 167
ERROR_BAD_REQUEST    = 168
ERROR_DIRECTORY_FULL = 169
ERROR_NOT_FOUND      = 170
ERROR_NAME_TAKEN     = 172
