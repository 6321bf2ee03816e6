use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tokio::task::JoinSet;
use vetogate_queue::*;
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Outcome, Quorum, RequestBody, RequestState, Signer, Trust};
use vetogate_test_database::{Database, on_both};

use crate::requests::*;

on_both!(
    of_racing_decisions_exactly_one_is_recorded,
    a_batch_with_one_bad_decision_records_nothing,
    two_signatures_add_up_and_a_revocation_overwrites_nothing,
    a_real_signature_verifies_after_its_trip_and_a_made_up_one_does_not,
    every_acknowledged_decision_survives_a_kill,
);

async fn of_racing_decisions_exactly_one_is_recorded(database: &Database) {
    let request = file(&database.open().await, &call("git push")).await;
    let mut inboxes = JoinSet::new();
    for _ in 0..10 {
        let (queue, signed) = (database.open().await, signed(&[&approval(&request)]));
        inboxes.spawn(async move { queue.record(&signed, "ada").await });
    }
    let results = inboxes.join_all().await;
    assert_eq!(results.iter().filter(|it| it.is_ok()).count(), 1);
    assert_eq!(results.iter().filter(|it| matches!(it, Err(Error::AlreadyDecided(1)))).count(), 9);
}

async fn a_batch_with_one_bad_decision_records_nothing(database: &Database) {
    let queue = database.open().await;
    let (one, two) = (file(&queue, &call("one")).await, file(&queue, &call("two")).await);
    let misread = approval(&Request { shown: call("three"), ..two.clone() });
    let refused = queue.record(&signed(&[&approval(&one), &misread]), "ada").await;
    assert!(matches!(refused, Err(Error::NotAsShown(2))));
    assert_eq!(numbers(&queue.waiting(None).await.unwrap()), [1, 2]);

    let kill = two.decision(Outcome::kill(&two.shown), Some("never")).unwrap();
    queue.record(&signed(&[&approval(&one), &kill]), "ada").await.unwrap();
    assert_eq!(queue.get(1).await.unwrap().state, RequestState::Approved);
    assert_eq!(queue.get(2).await.unwrap().state, RequestState::Killed);
}

async fn two_signatures_add_up_and_a_revocation_overwrites_nothing(database: &Database) {
    let queue = database.open().await;
    let quorum = Quorum { signatures: 2, independent: false };
    let yes = approval(&file(&queue, &RequestBody { quorum, ..call("git push") }).await);
    for _ in 0..2 {
        queue.record(&signed(&[&yes]), "ada").await.unwrap();
    }
    let half = queue.get(1).await.unwrap();
    assert_eq!((half.state, half.pending[0].proof.signed.len()), (RequestState::Waiting, 1));
    let whole = queue.record(&signed(&[&half.pending[0].claim]), "bo").await.unwrap();
    assert_eq!(whole[0].state, RequestState::Approved);

    let of_another = signed(&[&approval(&half).revocation(None).unwrap()]);
    assert!(matches!(queue.record(&of_another, "bo").await, Err(Error::NothingToRevoke(1))));
    let revocation = yes.revocation(Some("too soon")).unwrap();
    queue.record(&signed(&[&revocation]), "bo").await.unwrap();
    let request = queue.get(1).await.unwrap();
    assert_eq!(
        (request.state, &request.latest_decision().unwrap().claim),
        (RequestState::Revoked, &revocation)
    );
    assert_eq!(request.decided.unwrap().proof.signed.len(), 2);
}

async fn a_real_signature_verifies_after_its_trip_and_a_made_up_one_does_not(database: &Database) {
    let passphrase = || Ok("secret".to_owned().into());
    let key = SigningKey::create(&database.folder.path().join("key"), "", passphrase).unwrap();
    let signer = Signer { name: "ada".into(), key: key.public_key().clone(), kinds: None };
    let trust = Trust { project: "shop".into(), signers: vec![signer] };
    let queue = database.open().await;
    let real = key.sign(signed(&[&approval(&file(&queue, &call("one")).await)]).statement).unwrap();
    let made_up = signed(&[&approval(&file(&queue, &call("two")).await)]);
    for (number, signed, verifies) in [(1, real, true), (2, made_up, false)] {
        queue.record(&signed, "ada").await.unwrap();
        let proof = queue.get(number).await.unwrap().decided.unwrap().proof;
        assert_eq!(trust.verify(&proof, &Quorum::ONE).is_ok(), verifies);
    }
}

const VICTIM: &str = "VETOGATE_TEST_QUEUE";

fn decide_until_killed(address: String) {
    let location = match address.strip_prefix("sqlite:") {
        Some(path) => Location::Sqlite(path.into()),
        None => Location::Postgres(address),
    };
    let queue = BlockingQueue::open(&location, &vetogate_sys::Clock::real()).unwrap();
    loop {
        let request = queue.get(queue.file(&call("git push"), later()).unwrap().number).unwrap();
        queue.record(&signed(&[&approval(&request)]), "ada").unwrap();
        eprintln!("{}", request.number);
    }
}

async fn every_acknowledged_decision_survives_a_kill(database: &Database) {
    // The test starts itself as the process to kill.
    if let Ok(address) = std::env::var(VICTIM) {
        return tokio::task::spawn_blocking(|| decide_until_killed(address)).await.unwrap();
    }
    for round in 1..=5 {
        let mut victim = Command::new(std::env::current_exe().unwrap());
        victim.args(["--nocapture", "every_acknowledged_decision_survives_a_kill::sqlite"]);
        victim.stdout(Stdio::null());
        victim.env(VICTIM, database.address()).stderr(Stdio::piped());
        let mut victim = victim.spawn().unwrap();
        let mut lines = BufReader::new(victim.stderr.take().unwrap()).lines().map(|it| it.unwrap());
        let mut acknowledged: Vec<_> = lines.by_ref().take(round).collect();
        std::thread::sleep(std::time::Duration::from_millis(round as u64));
        victim.kill().unwrap();
        victim.wait().unwrap();
        acknowledged.extend(lines);

        let queue = database.open().await;
        assert!(acknowledged.len() >= round);
        for number in acknowledged {
            assert_eq!(
                queue.get(number.parse().unwrap()).await.unwrap().state,
                RequestState::Approved
            );
        }
        queue.close().await;
    }
}
