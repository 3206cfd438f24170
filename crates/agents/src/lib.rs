//! Adapters between paneteam and each agent CLI.
