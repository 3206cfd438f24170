//! Git worktrees and the integration branch of a paneteam.
