; Opens the name at SOURCE on the IOCB at offset X. The first two bytes of ARGUMENTS are the auxiliary bytes.
        mwa SOURCE ICBAL,x
        mwa ARGUMENTS ICAX1,x
        mva #CIO_OPEN ICCOM,x
        jmp .call_channel
