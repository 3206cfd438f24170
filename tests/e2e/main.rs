//! End-to-end tests: the real binary, tmux and agents, with only the model scripted.
//!
//! They are one program, a module for each subject, because every test program costs a link.

mod agents;
mod claude;
mod command_line;
mod dashboard;
mod displays;
mod doctor;
mod examples;
mod in_process;
mod kit;
mod manual;
mod native;
mod panes;
mod recovery;
mod rules;
mod teamwork;
mod tools;
mod worktrees;
