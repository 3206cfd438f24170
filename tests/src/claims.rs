//! Assertions whose failures show what was there instead.

use serde_json::Value;

/// Requires that `text` holds every one of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Requires that an object has each of these space-separated keys, even if only as `null`.
#[track_caller]
pub fn assert_keys(object: &Value, keys: &str) {
    for key in keys.split(' ') {
        assert!(object.get(key).is_some(), "no {key} in {object}");
    }
}
