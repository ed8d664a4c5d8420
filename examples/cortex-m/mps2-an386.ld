/* A Cortex-M4 with 256 KiB of flash and 128 KiB of RAM, at the addresses of
   Arm's MPS2 board. There is no heap. */

MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.*)
    *(.rodata .rodata.*)
  } > FLASH

  /* The stack comes first, so that it cannot overflow into the arena. */
  .stack (NOLOAD) : {
    . += 8K;
    stackTop = .;
  } > RAM

  .data : {
    dataStart = .;
    *(.data .data.*)
    dataEnd = .;
  } > RAM AT > FLASH
  dataImage = LOADADDR(.data);

  .bss (NOLOAD) : {
    bssStart = .;
    *(.bss .bss.* COMMON)
    bssEnd = .;
  } > RAM

  /DISCARD/ : { *(.ARM.exidx*) }
}
