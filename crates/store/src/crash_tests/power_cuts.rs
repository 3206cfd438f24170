//! A power cut: of each file, only what was flushed is sure to stay.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::*;

pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The files at one moment, by their paths from the state directory.
#[derive(Clone, Default)]
struct Moment {
    written: Files,
    flushed: Files,
    acknowledged: usize,
}

pub(super) fn files_under(home: &Path, dir: &Path) -> Files {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let files = |path: PathBuf| match fs::read(&path) {
        Ok(content) => [(path.strip_prefix(home).unwrap().to_owned(), content)].into(),
        Err(_) => files_under(home, &path),
    };
    paths.flat_map(files).collect()
}

/// Does the work, and returns the moment after each change to a file.
fn moments() -> Vec<Moment> {
    let (home, store) = founded();
    let root = home.path().to_owned();
    let journal =
        files_under(&root, &root).into_iter().filter(|(path, _)| path.ends_with("journal.jsonl"));
    let moments =
        Rc::new(RefCell::new(vec![Moment { flushed: journal.collect(), ..Moment::default() }]));
    let observed = moments.clone();
    OBSERVER.set(Some(Box::new(move |verb, path| {
        let mut moments = observed.borrow_mut();
        let last = moments.last().unwrap();
        let mut now = Moment { written: files_under(&root, &root), ..last.clone() };
        let path = path.strip_prefix(&root).unwrap_or(path);
        match (verb, now.written.get(path)) {
            ("flush", Some(content)) => drop(now.flushed.insert(path.into(), content.clone())),
            // A flushed directory has forgotten the files that were removed from it.
            ("flush", None) => now
                .flushed
                .retain(|file, _| file.parent() != Some(path) || now.written.contains_key(file)),
            ("rename", _) => {
                let content = now.flushed.remove(path);
                now.flushed
                    .extend(content.map(|content| (path.with_extension("1.jsonl"), content)));
            }
            _ => {}
        }
        if (&now.written, &now.flushed) != (&last.written, &last.flushed) {
            moments.push(now);
        }
    })));
    for work in WORK {
        work(&store).unwrap();
        let mut done = moments.borrow().last().unwrap().clone();
        done.acknowledged += 1;
        moments.borrow_mut().push(done);
    }
    OBSERVER.set(None);
    moments.take()
}

pub(super) fn home_with(files: &Files) -> TempDir {
    let home = TempDir::new().unwrap();
    for (path, content) in files {
        fs::create_dir_all(home.path().join(path).parent().unwrap()).unwrap();
        fs::write(home.path().join(path), content).unwrap();
    }
    home
}

fn rebooted(files: &Files) -> (TempDir, Store) {
    let home = home_with(files);
    let store = store_in(home.path());
    fs::create_dir_all(store.layout.dir.join("members")).unwrap();
    fs::write(store.layout.lock(), "another boot").unwrap();
    (home, store)
}

#[test]
fn losing_all_that_was_not_flushed_loses_nothing_that_was_acknowledged() {
    let history = history();
    for moment in moments() {
        let (_home, store) = rebooted(&moment.flushed);
        assert_whole(&store, &history, moment.acknowledged);
        assert_usable(&store);
    }
}

#[test]
fn files_that_came_back_empty_are_restored_from_the_journal() {
    let (history, moments) = (history(), moments());
    for done in moments.chunk_by(|a, b| a.acknowledged == b.acknowledged).map(|moments| &moments[0])
    {
        let mut files: Files = done.written.keys().map(|path| (path.clone(), Vec::new())).collect();
        files.extend(done.flushed.clone());
        assert_eq!(contents(&rebooted(&files).1), history[done.acknowledged]);
    }
}

#[test]
fn a_task_file_that_reached_the_disk_ahead_of_the_journal_leaves_the_board_workable() {
    for moment in moments() {
        let unflushed =
            |(path, content): &(&PathBuf, &Vec<u8>)| moment.flushed.get(*path) != Some(content);
        for (path, content) in
            moment.written.iter().filter(unflushed).filter(|(path, _)| path.starts_with("tasks"))
        {
            let mut files = moment.flushed.clone();
            files.insert(path.clone(), content.clone());
            assert_usable(&rebooted(&files).1);
        }
    }
}
