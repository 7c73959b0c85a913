; The DOS's shared variables, and its buffers, which are not part of DOS.SYS.

iocb            dta 0           ; the channel times 16
loaded_iocb     dta 0           ; the channel whose state is in `channel_state`
entry_stack     dta 0
data_byte       dta 0
name_end        dta 0
entry_offset    dta 0
directory_index dta 0           ; of the sector in `directory`
bitmap_limit      dta 0
number          dta a(0)

CHANNEL_STATE_STRIDE = 32
        ert CHANNEL_STATE_SIZE>CHANNEL_STATE_STRIDE

channel_states  = [*+$FF]&$FF00
directory       = channel_states+$100
scratch         = directory     ; for the halves of an enhanced VTOC
vtoc            = directory+$100
channel_buffers = vtoc+$100
dos_end         = channel_buffers+7*$100
        ert dos_end>LOADER+MEMORY_SIZE
