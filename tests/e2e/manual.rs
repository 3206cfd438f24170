//! The manual stays true to the program and to itself.

use std::fs;
use std::path::{Path, PathBuf};

use paneteam_tests::Sandbox;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "examples/README.md"].map(|page| root().join(page));
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain(others).collect()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let heading = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        heading.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let text = fs::read_to_string(page).unwrap();
    text.lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn the_command_reference_is_the_one_that_this_build_generates() {
    let stored = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let generated = Sandbox::new().cli(&["manual"]).ok();
    assert!(stored == generated, "run: cargo run -- manual > docs/commands.md");
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || has_heading(&target, anchor)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap();
        if name.starts_with("docs/") && !readme.contains(&format!("]({name})")) {
            broken.push(format!("README.md does not list {name}"));
        }
    }
    assert_eq!(broken, [""; 0]);
}
