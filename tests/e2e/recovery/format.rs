//! Stored teams outlive the build that wrote them.

use super::*;

#[test]
fn a_newer_format_is_refused_by_name_and_left_untouched() {
    let sandbox = team();
    sandbox.cli(&["stop"]).ok();
    sandbox.write(team_file(&sandbox, "config.json"), r#"{"version": 2, "crew": {}}"#);
    let checksums = || sandbox.shell("find $PANETEAM_HOME -type f -exec cksum {} + | sort").ok();
    let before = checksums();

    for command in [&["status"][..], &["resume", "--detach"], &["clean", "--team", "project"]] {
        let error = sandbox.cli(command).fails(1);
        assert!(error.contains("format 2") && error.contains("upgrade"), "{error}");
    }
    assert_eq!(checksums(), before);
}
