//! Gathers what each kind of report shows, and writes it.
