/* Arm's MPS2 board with a Cortex-M4F. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 4M
    RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(reset)

SECTIONS
{
    .vector_table : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vector_table)) } > FLASH
    .text : { *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    /* newlib's heap starts at `end`. */
    .bss : { bss_start = .; *(.bss .bss.* COMMON) end = ALIGN(8); } > RAM
    /* Nothing unwinds. */
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
