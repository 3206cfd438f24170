//! The dashboard and the in-process view of a paneteam.
