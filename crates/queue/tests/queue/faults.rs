use std::fs;
use std::os::unix::fs::PermissionsExt;

use tokio::task::JoinSet;
use vetogate_queue::*;
use vetogate_test_database::{Database, on_both};

use crate::requests::*;

on_both!(
    a_newer_database_is_neither_opened_nor_written,
    a_held_lock_is_reported_and_does_not_stop_readers,
    an_altered_row_is_not_taken_for_the_call_and_a_damaged_one_hides_no_other,
);

async fn a_newer_database_is_neither_opened_nor_written(database: &Database) {
    let queue = database.open().await;
    database.execute("INSERT INTO migrations VALUES (99)").await;
    assert!(matches!(
        Queue::open(&database.location, &vetogate_sys::Clock::real()).await,
        Err(Error::Newer(99))
    ));
    assert!(matches!(queue.file(&call("one"), later()).await, Err(Error::Newer(99))));
}

async fn a_held_lock_is_reported_and_does_not_stop_readers(database: &Database) {
    let queue = database.open().await;
    let holder = database.execute(match database.location {
        Location::Sqlite(_) => "BEGIN IMMEDIATE",
        Location::Postgres(_) => "BEGIN; LOCK requests IN EXCLUSIVE MODE",
    });
    let holder = holder.await;
    // More writers than there are connections.
    let mut writers = JoinSet::new();
    for queue in vec![queue.clone(); 12] {
        writers.spawn(async move { queue.file(&call("one"), later()).await });
    }
    for _ in 0..20 {
        assert!(queue.waiting(None).await.unwrap().requests.is_empty());
    }
    assert!(writers.try_join_next().is_none(), "the reader waited for a writer");
    assert!(matches!(writers.join_next().await, Some(Ok(Err(Error::Locked)))));
    drop(holder);
    assert_eq!(file(&queue, &call("one")).await.number, 1);
}

async fn an_altered_row_is_not_taken_for_the_call_and_a_damaged_one_hides_no_other(
    database: &Database,
) {
    let queue = database.open().await;
    let pushed = file(&queue, &call("git push")).await;
    file(&queue, &call("two")).await;
    let damage = "UPDATE requests SET shown = REPLACE(shown, 'git push', 'git pull');
                  UPDATE requests SET shown = '{' WHERE number = 2";
    database.execute(damage).await;

    let listing = queue.waiting(None).await.unwrap();
    assert_eq!((numbers(&listing), listing.unreadable), (vec![1], vec![2]));
    assert!(matches!(queue.get(2).await, Err(Error::Unreadable { number: 2, .. })));
    let recorded = queue.record(&signed(&[&approval(&pushed)]), "ada").await;
    assert!(matches!(recorded, Err(Error::NotAsShown(1))));
    assert_eq!(file(&queue, &call("git push")).await.number, 3);
}

#[test]
fn a_file_that_is_no_database_is_reported_and_left_alone() {
    let database = Database::sqlite();
    let (path, notes) = (database.folder.path().join("queue"), "not a database\n".repeat(100));
    fs::write(&path, &notes).unwrap();
    assert!(matches!(
        BlockingQueue::open(&database.location, &vetogate_sys::Clock::real()),
        Err(Error::Corrupt(_))
    ));
    assert_eq!(fs::read_to_string(path).unwrap(), notes);
}

#[test]
fn the_database_and_its_side_files_are_private_whatever_the_folder_is_called() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("my 100%41 état?#");
    let queue =
        BlockingQueue::open(&Location::Sqlite(folder.join("queue")), &vetogate_sys::Clock::real())
            .unwrap();
    queue.file(&call("one"), later()).unwrap();
    let mode = |name| fs::metadata(folder.join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["", "queue", "queue-wal", "queue-shm"].map(mode), [0o700, 0o600, 0o600, 0o600]);
}
