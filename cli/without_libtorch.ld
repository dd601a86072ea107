/* The `memlace` command never runs a model, but tch's start-up hooks would make it load libtorch,
   which takes most of a second. Without them the linker finds no use for that library. */
SECTIONS {
    /DISCARD/ : {
        *libtch-*.rlib:*(.init_array*)
        *libtorch_sys-*.rlib:*(.init_array*)
    }
}
INSERT BEFORE .text;
