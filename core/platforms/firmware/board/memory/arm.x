/* Arm's MPS2 boards. Each program gives its own RAM_BYTES, up to 4M. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 4M
    RAM   : ORIGIN = 0x20000000, LENGTH = RAM_BYTES
}

INCLUDE link.x
