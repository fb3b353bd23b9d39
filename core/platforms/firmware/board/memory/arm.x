/* Arm's MPS2 boards. Each program gives its own RAM_BYTES, up to 4M, and STACK_BYTES. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 4M
    RAM   : ORIGIN = 0x20000000, LENGTH = RAM_BYTES
}

INCLUDE link.x

ASSERT(__sheap + STACK_BYTES <= _stack_start, "the statics leave too little RAM for the stack");
