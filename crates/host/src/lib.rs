//! The process that runs one member of a paneteam.
