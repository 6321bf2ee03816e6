use std::time::Duration;

use vetogate_queue::{ChannelFailure, Error, Hosted, Queue, Token};
use vetogate_sign::Trust;
use vetogate_test_database::{Database, on_both};

use crate::requests::*;

on_both!(
    a_token_never_joins_a_request_that_another_filed,
    a_revoked_token_is_unknown_and_frees_its_name,
    a_token_with_2500_requests_waiting_is_refused_and_hinders_no_other,
    a_channel_is_claimed_by_one_server_and_told_of_each_request_once,
);

async fn token(queue: &Queue, name: &str) -> (String, Token) {
    let trust = Trust { project: "shop".into(), signers: Vec::new() };
    queue.host(&Hosted { title: "Shop".into(), trust }).await.unwrap();
    let secret = queue.create_token(name, "shop").await.unwrap();
    let token = queue.token(&secret).await.unwrap().unwrap();
    (secret, token)
}

async fn a_token_never_joins_a_request_that_another_filed(database: &Database) {
    let queue = database.open().await;
    let ((_, one), (_, other)) = (token(&queue, "one").await, token(&queue, "other").await);
    let push = call("git push");
    file(&queue, &push).await;
    for (token, number) in [(&one, 2), (&other, 3), (&one, 2)] {
        assert_eq!(queue.submit(token, &push, later()).await.unwrap().number, number);
    }
    for number in 1..=4 {
        assert_eq!(queue.may_await(&one, number).await.unwrap(), number == 2);
    }
}

async fn a_revoked_token_is_unknown_and_frees_its_name(database: &Database) {
    let queue = database.open().await;
    let (secret, first) = token(&queue, "ci").await;
    queue.submit(&first, &call("git push"), later()).await.unwrap();
    assert!(matches!(queue.create_token("ci", "shop").await, Err(Error::TokenExists(_))));
    queue.revoke_token("ci").await.unwrap();
    assert!(matches!(queue.revoke_token("ci").await, Err(Error::NoToken(_))));
    assert!(queue.token(&secret).await.unwrap().is_none());
    let (_, second) = token(&queue, "ci").await;
    for token in [first, second] {
        assert!(!queue.may_await(&token, 1).await.unwrap());
    }
}

async fn a_token_with_2500_requests_waiting_is_refused_and_hinders_no_other(database: &Database) {
    let queue = database.open().await;
    let ((_, busy), (_, other)) = (token(&queue, "busy").await, token(&queue, "other").await);
    let all_but_one = "
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2499)
        INSERT INTO requests SELECT i, 0, 9999999999999, '', '', '', '', '' FROM n;
        INSERT INTO waiting SELECT number, CAST(number AS TEXT), expires, 0 FROM requests;
        INSERT INTO submissions SELECT number, digest FROM requests, tokens WHERE name = 'busy'";
    database.execute(all_but_one).await;
    queue.submit(&busy, &call("last"), later()).await.unwrap();
    let refused = queue.submit(&busy, &call("one more"), later()).await;
    assert!(matches!(refused, Err(Error::TooManyWaiting(2500))));
    assert_eq!(queue.submit(&other, &call("one more"), later()).await.unwrap().number, 2501);
}

async fn a_channel_is_claimed_by_one_server_and_told_of_each_request_once(database: &Database) {
    let (one, other) = (database.open().await, database.open().await);
    file(&one, &call("git push")).await;
    let claims = tokio::join!(one.claim_unnotified("c", LONG), other.claim_unnotified("c", LONG));
    assert_eq!([claims.0.unwrap(), claims.1.unwrap()].concat(), [1]);

    one.notify_failed("c", "refused", Duration::ZERO).await.unwrap();
    let failure = ChannelFailure { why: "refused".into(), attempts: 1 };
    assert_eq!(other.failure("c").await.unwrap(), Some(failure));
    assert_eq!(other.claim_unnotified("c", LONG).await.unwrap(), [1]);

    other.notified("c", 1, Duration::ZERO).await.unwrap();
    file(&one, &call("npm publish")).await;
    assert_eq!(one.unnotified("c").await.unwrap(), [2]);
    assert_eq!(one.unnotified("another").await.unwrap(), [1, 2]);
    assert_eq!(one.failure("c").await.unwrap(), None);
}
