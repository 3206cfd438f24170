//! The records of a paneteam and the rules that change them, with no I/O.
