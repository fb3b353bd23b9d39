/* QEMU's virt board, whose first 4M of RAM stand for flash.
   Each program gives its own RAM_BYTES and STACK_BYTES. */
MEMORY
{
    FLASH : ORIGIN = 0x80000000, LENGTH = 4M
    RAM   : ORIGIN = 0x80400000, LENGTH = RAM_BYTES
}

REGION_ALIAS("REGION_TEXT", FLASH);
REGION_ALIAS("REGION_RODATA", FLASH);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", RAM);

INCLUDE link.x

ASSERT(__sheap + STACK_BYTES <= _stack_start, "the statics leave too little RAM for the stack");
