use std::time::Duration;

use tokio::task::JoinSet;
use vetogate_queue::*;
use vetogate_sign::RequestState;
use vetogate_test_database::{Database, on_both};

use crate::requests::*;

on_both!(
    a_waiter_shows_as_awaited_and_hears_of_a_decision_made_elsewhere,
    a_reader_of_the_feed_misses_nothing_while_many_commit,
);

async fn a_waiter_shows_as_awaited_and_hears_of_a_decision_made_elsewhere(database: &Database) {
    let (hook, inbox) = (database.open().await, database.open().await);
    let request = file(&hook, &call("git push")).await;
    assert!(!request.awaited);
    assert_eq!(hook.wait(1, Duration::ZERO).await.unwrap().state, RequestState::Waiting);

    let cursor = inbox.cursor().await.unwrap();
    let waiter = tokio::spawn(async move { hook.wait(1, LONG).await.unwrap() });
    assert_eq!(inbox.changes(cursor, LONG).await.unwrap().numbers, [1]);
    assert!(inbox.get(1).await.unwrap().awaited);
    inbox.record(&signed(&[&approval(&request)]), "ada").await.unwrap();
    // Sooner than the waiter would look again by itself.
    let heard = tokio::time::timeout(Duration::from_secs(15), waiter).await.unwrap().unwrap();
    assert_eq!((heard.state, heard.awaited), (RequestState::Approved, false));
}

async fn a_reader_of_the_feed_misses_nothing_while_many_commit(database: &Database) {
    let reader = database.open().await;
    let mut writers = JoinSet::new();
    for writer in 0..6 {
        let queue = database.open().await;
        writers.spawn(async move {
            for turn in 0..15 {
                queue.file(&call(&format!("{writer} {turn}")), later()).await.unwrap();
            }
        });
    }
    let (mut cursor, mut seen) = (Cursor::default(), Vec::new());
    while seen.last() != Some(&90) {
        let changes = reader.changes(cursor, Duration::from_secs(30)).await.unwrap();
        assert!(!changes.numbers.is_empty());
        seen.extend(changes.numbers);
        cursor = changes.cursor;
    }
    writers.join_all().await;
    assert_eq!(seen, Vec::from_iter(1..=90));
    assert!(reader.changes(cursor, Duration::ZERO).await.unwrap().numbers.is_empty());
}
