use std::fs;

use serde::{Deserialize, Serialize};
use vetogate_sys::{Cache, Merge, Version, files};

use crate::scratch;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Uses {
    version: Version,
    count: u32,
}

impl Merge for Uses {
    fn merge(self, other: Self) -> Self {
        if self.count > other.count { self } else { other }
    }
}

const TWICE: Uses = Uses { version: Version, count: 2 };

#[test]
fn a_cache_with_any_byte_changed_or_another_key_is_a_miss() {
    let (_home, system) = scratch();
    let cache = Cache::new(&system, "zones", Some("key"));
    cache.store(&"db/migrations/**");
    assert_eq!(cache.load::<String>().unwrap(), "db/migrations/**");
    assert_eq!(Cache::new(&system, "zones", Some("other")).load::<String>(), None);

    let file = system.state.cache().join("zones");
    let sound = fs::read(&file).unwrap();
    for place in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[place] ^= 1;
        for bytes in [&flipped, &sound[..place]] {
            fs::write(&file, bytes).unwrap();
            assert_eq!(cache.load::<String>(), None, "at byte {place}");
        }
    }
}

#[test]
fn a_mirrored_file_is_repaired_from_either_copy() {
    let (_home, system) = scratch();
    let file = system.state.tallies().join("a.json");
    let state = system.state.path();
    let mirror = state.join("mirror").join(file.path().strip_prefix(state).unwrap());
    file.store(&TWICE).unwrap();
    for copy in [file.path(), &mirror] {
        for damage in [None, Some(""), Some("{\"version\":1"), Some(r#"{"version":1,"count":1}"#)] {
            damage.map_or_else(|| fs::remove_file(copy), |text| fs::write(copy, text)).unwrap();
            assert!(file.exists() && !file.is_sound::<Uses>());
            assert_eq!(file.load().unwrap(), Some(TWICE));
            assert!(file.is_sound::<Uses>());
        }
    }

    fs::write(file.path(), "").unwrap();
    fs::remove_file(&mirror).unwrap();
    assert!(file.load::<Uses>().is_err());
}

#[test]
fn a_copy_of_a_later_format_is_left_as_it_is() {
    let (_home, system) = scratch();
    let (file, later) = (system.state.tallies().join("a.json"), r#"{"version":2}"#);
    file.store(&TWICE).unwrap();
    fs::write(file.path(), later).unwrap();
    assert!(file.load::<Uses>().unwrap_err().is_later_format());
    assert_eq!(fs::read_to_string(file.path()).unwrap(), later);
}

#[test]
fn a_sessions_files_keep_the_name_that_they_were_stored_under() {
    assert_eq!(files::name_for("session-1"), "d9fafbab422a4bbb");
}
