//! The process that runs a paneteam: panes and liveness.
