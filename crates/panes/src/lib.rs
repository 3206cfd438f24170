//! Panes for a paneteam: tmux, iTerm2 and built in.
