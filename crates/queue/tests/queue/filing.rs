use jiff::Timestamp;
use serde_json::json;
use tokio::task::JoinSet;
use vetogate_queue::*;
use vetogate_sign::{Content, Kind, Outcome, RequestBody, RequestState};
use vetogate_test_database::{Database, on_both};

use crate::requests::*;

on_both!(
    racing_to_create_the_queue_and_file_one_call_makes_one_request,
    a_decided_or_expired_call_is_filed_anew,
    odd_text_comes_back_unchanged_and_an_unfit_request_is_refused,
    history_is_paged_filtered_and_searched_literally,
);

async fn racing_to_create_the_queue_and_file_one_call_makes_one_request(database: &Database) {
    let hooks = (0..20).map(|_| database.location.clone()).map(|location| async move {
        Queue::open(&location, &vetogate_sys::Clock::real())
            .await
            .unwrap()
            .file(&call("git push"), later())
            .await
            .unwrap()
    });
    let filed = hooks.collect::<JoinSet<_>>().join_all().await;
    assert!(filed.iter().all(|filed| filed.number == 1));
    assert_eq!(filed.iter().filter(|filed| filed.is_new).count(), 1);
}

async fn a_decided_or_expired_call_is_filed_anew(database: &Database) {
    let queue = database.open().await;
    queue.file(&call("git push"), Timestamp::now()).await.unwrap();
    let expired = queue.wait(1, LONG).await.unwrap();
    assert_eq!(expired.state, RequestState::Expired);
    assert!(queue.waiting(None).await.unwrap().requests.is_empty());
    let late = queue.record(&signed(&[&approval(&expired)]), "ada").await;
    assert!(matches!(late, Err(Error::Expired(1))));

    let second = file(&queue, &call("git push")).await;
    queue.record(&signed(&[&approval(&second)]), "ada").await.unwrap();
    file(&queue, &call("git push")).await;
    assert_eq!(numbers(&queue.waiting(None).await.unwrap()), [3]);
    assert!(matches!(queue.get(u64::MAX).await, Err(Error::NotFound(_))));
}

async fn odd_text_comes_back_unchanged_and_an_unfit_request_is_refused(database: &Database) {
    let queue = database.open().await;
    let text = "a\0'; -- $1 \u{202e}\r\n";
    let mut shown = RequestBody { project: text.into(), session: Some(text.into()), ..call(text) };
    assert_eq!(file(&queue, &shown).await.shown, shown);
    assert_eq!(numbers(&queue.waiting(Some(text)).await.unwrap()), [1]);
    assert!(queue.waiting(Some("shop")).await.unwrap().requests.is_empty());

    let Content::Call { input, .. } = &mut shown.content else { panic!("not a call") };
    *input = (0..200).fold(json!(0), |inner, _| json!([inner]));
    for unfit in [shown, call(&"x".repeat(16 << 20))] {
        assert!(matches!(queue.file(&unfit, later()).await, Err(Error::Invalid(_))));
    }
}

async fn history_is_paged_filtered_and_searched_literally(database: &Database) {
    let queue = database.open().await;
    let first = file(&queue, &call("git push ÉCOLE")).await;
    file(&queue, &call("echo 100%")).await;
    file(&queue, &RequestBody { session: Some("s".into()), ..call("git push 100") }).await;
    let refusal = first.decision(Outcome::SentBack, Some("Not on a Friday")).unwrap();
    queue.record(&signed(&[&refusal]), "ada").await.unwrap();

    let page = queue.history(&Search { limit: 2, ..Search::default() }).await.unwrap();
    assert_eq!(numbers(&page), [3, 2]);
    let rest = Search { limit: 2, before: page.next, ..Search::default() };
    let rest = queue.history(&rest).await.unwrap();
    assert_eq!((numbers(&rest), rest.next), (vec![1], None));

    let words = |words: &str| Search { words: words.into(), ..Search::default() };
    for (search, expected) in [
        (words("école"), vec![1]),
        (words("100%"), vec![2]),
        (words("g_t"), vec![]),
        (words("push friday sent-back"), vec![1]),
        (Search { session: Some("s".into()), ..words("push") }, vec![3]),
        (
            Search { project: Some("shop".into()), kind: Some(Kind::Call), ..words("git") },
            vec![3, 1],
        ),
        (Search { kind: Some(Kind::Plan), ..words("") }, vec![]),
    ] {
        assert_eq!(numbers(&queue.history(&search).await.unwrap()), expected, "{search:?}");
    }
}
