//! Times the queue, empty and with 100,000 past requests: `cargo bench -p vetogate-queue`.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]
#![allow(unused, reason = "the tests' helpers do more than is needed here")]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

#[path = "../tests/queue/requests.rs"]
mod requests;

use std::time::{Duration, Instant};

use vetogate_queue::Search;
use vetogate_test_database::Database;

use requests::*;

const ROUNDS: usize = 41;
const TASKS: [&str; 4] = ["open and file", "list waiting", "search, no hit", "decision to waiter"];

const HISTORY: &str = include_str!("history.sql");

async fn medians(database: &Database) -> [Duration; 4] {
    let inbox = database.open().await;
    for number in 0..20 {
        file(&inbox, &call(&format!("waiting {number}"))).await;
    }
    let mut times = TASKS.map(|_| Vec::new());
    for round in 0..ROUNDS {
        let start = Instant::now();
        let hook = database.open().await;
        let number = hook.file(&call("git push"), later()).await.unwrap().number;
        times[0].push(start.elapsed());

        let start = Instant::now();
        inbox.waiting(Some("shop")).await.unwrap();
        times[1].push(start.elapsed());

        let start = Instant::now();
        inbox.history(&Search { words: "absent".into(), ..Search::default() }).await.unwrap();
        times[2].push(start.elapsed());

        let signed = signed(&[&approval(&inbox.get(number).await.unwrap())]);
        let waiter = tokio::spawn(async move { hook.wait(number, LONG).await.unwrap() });
        // A different moment of the waiter's polling each time.
        tokio::time::sleep(Duration::from_millis(20 + round as u64)).await;
        let start = Instant::now();
        inbox.record(&signed, "ada").await.unwrap();
        waiter.await.unwrap();
        times[3].push(start.elapsed());
    }
    times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)
}

#[tokio::main]
async fn main() {
    for (name, database) in [("SQLite", Database::sqlite()), ("PostgreSQL", Database::postgres())] {
        let queue = database.open().await;
        let first = file(&queue, &call("git push origin main")).await;
        queue.record(&signed(&[&approval(&first)]), "ada").await.unwrap();
        let empty = medians(&database).await;
        database.execute(HISTORY).await;
        let full = medians(&database).await;
        println!("{name:<20}{:>10}{:>10}{:>8}", "empty", "100,000", "ratio");
        for ((task, empty), full) in TASKS.iter().zip(empty).zip(full) {
            println!("{task:<20}{empty:>10.1?}{full:>10.1?}{:>8.1}", full.div_duration_f64(empty));
        }
    }
}
