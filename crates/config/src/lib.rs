//! Settings, team files, roles and trust for paneteam.
