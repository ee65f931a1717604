/* Gathers gcov's counters on pages of their own. */
SECTIONS
{
    .counters (NOLOAD) : ALIGN(65536)
    {
        HIDDEN(counters_start = .);
        *(.bss.__gcov0.*)
        . = ALIGN(65536);
        HIDDEN(counters_end = .);
    }
}
INSERT BEFORE .bss;
