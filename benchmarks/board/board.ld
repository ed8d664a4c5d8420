/* For every emulated board. benchmarks/boards.py defines the three addresses. */

ENTRY(board_reset)

SECTIONS {
  .start start_address : { KEEP(*(.start)) }
  .text MAX(code_address, ALIGN(16)) : {
    *(.text .text.*)
    *(.rodata .rodata.* .srodata .srodata.*)
  }
  /* The stack comes first, so that an overflow faults. */
  stack_top = ram_address + 0x10000;
  . = stack_top;
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss (NOLOAD) : { *(.bss .bss.* .sbss .sbss.* COMMON) }
  free_memory = ALIGN(16);
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
