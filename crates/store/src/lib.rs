//! A paneteam's state on disk: transactions, locks and watching.
