//! The operations that paneteam's CLI, tools and dashboard share.
