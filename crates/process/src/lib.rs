//! Process trees, pseudo-terminals and bounded commands for paneteam.
