use vetogate_sign::*;

use crate::support::*;

const TWO: Quorum = Quorum { signatures: 2, independent: false };

#[test]
#[ignore = "needs OpenSSH"]
fn an_unlisted_key_another_project_and_another_kind_are_refused() {
    let key = new_key();
    let signed = key.sign(statement(&[&approval()])).unwrap();
    assert_eq!(refusal(new_key().public_key(), &signed), Some(Refusal::Unlisted));

    let mut trust = trusting(&[("ada", key.public_key())]);
    let verify = |trust: &Trust| trust.verify(&proof(&[&signed]), &Quorum::ONE).err();
    trust.signers[0].kinds = Some(vec![Kind::Draft, "call".parse().unwrap()]);
    assert_eq!(verify(&trust), None);
    trust.signers[0].kinds = Some(vec![Kind::Draft]);
    assert_eq!(verify(&trust).unwrap().to_string(), "\"ada\" may not decide call requests");
    trust.project = "blog".into();
    assert_eq!(verify(&trust), Some(Refusal::OtherProject("shop".into())));
}

#[test]
#[ignore = "needs OpenSSH"]
fn changing_even_white_space_in_a_statement_breaks_its_signature() {
    let key = new_key();
    let mut signed = key.sign(statement(&[&approval()])).unwrap();
    signed.statement = format!("{} ", signed.statement.text()).try_into().unwrap();
    assert_eq!(refusal(key.public_key(), &signed), Some(BadSignature::Mismatch.into()));
}

#[test]
#[ignore = "needs OpenSSH"]
fn two_signers_must_be_two_people_who_agree_on_every_term() {
    let (ada, spare, bo) = (new_key(), new_key(), new_key());
    let keys = [("ada", ada.public_key()), ("ada", spare.public_key()), ("bo", bo.public_key())];
    let decision = approval();
    let first = ada.sign(statement(&[&decision])).unwrap();
    let with = |second: Signed| trusting(&keys).verify(&proof(&[&first, &second]), &TWO);

    let in_a_batch = bo.sign(statement(&[&approval(), &decision])).unwrap();
    assert_eq!(with(in_a_batch).unwrap().signers().len(), 2);
    let widened = Decision { outcome: Outcome::approve_until(&push(), LATER), ..decision.clone() };
    for second in [
        first.clone(),
        spare.sign(statement(&[&decision])).unwrap(),
        bo.sign(statement(&[&widened])).unwrap(),
    ] {
        assert_eq!(with(second).err(), Some(Refusal::Quorum(TWO)));
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_key_listed_under_two_names_counts_for_neither() {
    let key = new_key();
    let trust = trusting(&[("bo", key.public_key()), ("ada", key.public_key())]);
    let signed = key.sign(statement(&[&approval()])).unwrap();
    assert!(matches!(trust.signer_of(&signed, Kind::Call), Err(Refusal::SharedKey(..))));
}

#[test]
#[ignore = "needs OpenSSH"]
fn the_asker_alone_can_refuse_but_not_approve() {
    let (ada, bo) = (new_key(), new_key());
    let trust = trusting(&[("ada", ada.public_key()), ("bo", bo.public_key())]);
    let quorum = Quorum { independent: true, ..Quorum::ONE };
    let shown = RequestBody { quorum, person: Some("ada".into()), ..push() };
    let yes = Decision { shown: shown.digest(), ..approval() };
    let by = |key: &private::SigningKey, it| proof(&[&key.sign(statement(&[it])).unwrap()]);
    let no = yes.revocation(None).unwrap();
    assert!(trust.verify_for(&by(&ada, &yes), &shown).is_err());
    assert!(trust.verify_for(&by(&bo, &yes), &shown).is_ok());
    assert!(trust.verify_for(&by(&ada, &no), &shown).is_ok());
    // Where nobody knows whose agent asks, the one signer may be that person.
    assert!(trust.verify(&by(&bo, &yes), &quorum).is_err());
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_junk_signature_neither_makes_nor_undoes_a_decision() {
    let key = new_key();
    let signed = key.sign(statement(&[&approval()])).unwrap();
    let junk = Signed { signature: Signature::Ssh("junk".into()), ..signed.clone() };
    assert_eq!(refusal(key.public_key(), &junk), Some(BadSignature::Unreadable.into()));
    let trust = trusting(&[("ada", key.public_key())]);
    assert!(trust.verify(&proof(&[&junk, &signed]), &Quorum::ONE).is_ok());
    let empty = Proof::new(approval().id, Vec::new());
    assert_eq!(trust.verify(&empty, &Quorum::ONE).err(), Some(Refusal::Unsigned));
}

#[test]
fn a_statement_that_breaks_a_rule_of_the_format_does_not_parse() {
    let text = statement(&[&approval()]).text().to_owned();
    for (from, to, expected) in [
        ("\"version\": 1", "\"version\": 2", "upgrade Vetogate"),
        ("\"uses\": 1", "\"uses\": 2", "used once"),
        ("\"uses\": 1", "\"uses\": 1, \"uses\": 1", "duplicate field"),
        ("\"uses\": 1", "\"uses\": 1, \"unless\": 1", "unknown field"),
        ("\"kind\": \"call\"", "\"kind\": \"policy\"", "does not suit a policy request"),
    ] {
        let error = Statement::try_from(text.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(Statement::new(vec![approval(); 2], NOW).is_err());
    assert!(Statement::new(Vec::new(), NOW).is_err());
}
