//! Options that say how to read input files.
