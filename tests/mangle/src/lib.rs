//! Seeded damage to good input, for fuzzing paneteam's parsers.
//!
//! Random bytes rarely get past a parser's first check. Good input with a few edits reaches the
//! code behind it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Text that means something to one parser or another.
const TOKENS: &[&str] = &[
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\"",
    "'",
    "\\",
    ":",
    ";",
    ",",
    "#",
    "-",
    "/",
    ".",
    "*",
    "&",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "0",
    "9",
    "é",
    "\u{feff}",
    "\u{2028}",
    "\x1b",
    "---\n",
    "4294967296",
];

/// The same `cases` on every run. `PROPTEST_CASES` asks for a longer search.
pub fn seeded(cases: u32) -> ProptestConfig {
    let cases =
        std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().expect("a number"));
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A few edits, which can be done to any input.
#[derive(Debug, Clone)]
pub struct Damage(Vec<(Index, Edit)>);

#[derive(Debug, Clone)]
enum Edit {
    Overwrite(u8),
    Insert(&'static str),
    Delete(usize),
    Repeat(usize),
    Truncate,
    /// Replaces one value of a JSON document, or of one of its lines. `None` removes the value.
    Json(Option<Value>),
}

/// Edits to bytes, and to the values of input that is JSON.
pub fn damage() -> impl Strategy<Value = Damage> {
    let to_bytes = prop_oneof![
        3 => any::<u8>().prop_map(Edit::Overwrite),
        4 => select(TOKENS).prop_map(Edit::Insert),
        2 => (1..24usize).prop_map(Edit::Delete),
        2 => (1..24usize).prop_map(Edit::Repeat),
        1 => Just(Edit::Truncate),
    ];
    prop_oneof![vec((any::<Index>(), to_bytes), 1..4).prop_map(Damage), json_damage()]
}

/// Edits that leave JSON well formed.
pub fn json_damage() -> impl Strategy<Value = Damage> {
    let odd = json!([
        null, true, false, 0, 1, 2, -1, 0.5, u32::MAX, u64::MAX - 1, u64::MAX, "", "0", "1", "2",
        "99", "18446744073709551614", "x", "..", "é\u{1b}[2J\n", "9999-12-30T00:00:00Z", [], [null],
        ["1"], [[1, 9]], {}, {"x": {}}
    ]);
    let odd = select(odd.as_array().expect("a list").clone());
    vec((any::<Index>(), proptest::option::weighted(0.85, odd).prop_map(Edit::Json)), 1..3)
        .prop_map(Damage)
}

impl Damage {
    pub fn done_to(&self, good: &[u8]) -> Vec<u8> {
        let mut bytes = good.to_vec();
        for (place, edit) in &self.0 {
            let at = place.index(bytes.len() + 1);
            let span = |length: usize| at..bytes.len().min(at + length);
            let (range, with) = match edit {
                Edit::Overwrite(byte) => (span(1), vec![*byte]),
                Edit::Insert(token) => (span(0), token.as_bytes().to_vec()),
                Edit::Delete(length) => (span(*length), Vec::new()),
                Edit::Repeat(length) => (span(0), bytes[span(*length)].to_vec()),
                Edit::Truncate => (span(bytes.len()), Vec::new()),
                Edit::Json(with) => (0..bytes.len(), edit_json(&bytes, place, with.as_ref())),
            };
            bytes.splice(range, with);
        }
        bytes
    }

    /// `null` if the result is no longer JSON.
    pub fn done_to_json(&self, good: &Value) -> Value {
        serde_json::from_slice(&self.done_to(good.to_string().as_bytes())).unwrap_or_default()
    }
}

/// Input that is not JSON comes back as it is.
fn edit_json(bytes: &[u8], place: &Index, with: Option<&Value>) -> Vec<u8> {
    let documents = serde_json::Deserializer::from_slice(bytes).into_iter();
    let Ok(documents) = documents.collect() else { return bytes.to_vec() };
    let (mut all, mut pointers) = (Value::Array(documents), Vec::new());
    list_values(&all, "", &mut pointers);
    if pointers.is_empty() {
        return bytes.to_vec();
    }
    let pointer: &String = place.get(&pointers);
    let (parent, key) = pointer.rsplit_once('/').expect("it is below the list");
    match (with, all.pointer_mut(parent)) {
        (None, Some(Value::Object(fields))) => drop(fields.remove(key)),
        (None, Some(Value::Array(items))) => drop(items.remove(key.parse().expect("an index"))),
        _ => *all.pointer_mut(pointer).expect("it was listed") = with.cloned().unwrap_or_default(),
    }
    let lines = all.as_array().into_iter().flatten().map(|document| format!("{document}\n"));
    lines.collect::<String>().into_bytes()
}

fn list_values(value: &Value, pointer: &str, found: &mut Vec<String>) {
    let fields = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (key, value) in fields.chain(items.map(|(index, value)| (index.to_string(), value))) {
        let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        list_values(value, &pointer, found);
        found.push(pointer);
    }
}
