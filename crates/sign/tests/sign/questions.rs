use serde_json::{Value, from_value, json};
use vetogate_sign::*;
use vetogate_sys::Id;

use crate::support::*;

fn questions() -> Questions {
    from_value(json!([
        {"name": "ship", "prompt": "Ship it?", "type": "confirm"},
        {"name": "note", "prompt": "Any note?", "type": "text"},
        {"name": "region", "prompt": "Where?", "type": "choice", "options": ["eu", "us"]},
    ]))
    .unwrap()
}

fn asked() -> RequestBody {
    let content = Content::Questions { id: Id::random().unwrap(), questions: questions() };
    RequestBody::new("shop", "deploy.sh", "asks three questions", content)
}

#[test]
#[ignore = "needs OpenSSH"]
fn answers_serve_one_asking_and_not_the_next() {
    let shown = asked();
    let typed = questions().iter().zip(["Yes", "no", "eu"]).map(read).collect();
    let answered = verified(&shown, Outcome::answer(&shown, typed).unwrap());
    let answers = json!(answered.answers_to(&shown).unwrap());
    assert_eq!(answers, json!({"ship": true, "note": "no", "region": "eu"}));
    assert_eq!(answered.answers_to(&asked()), Err(Misfit::NotCovered));
}

fn read((question, typed): (&Question, &str)) -> (String, Answer) {
    (question.name.clone(), question.read(typed).unwrap())
}

#[test]
fn a_missing_extra_or_mistyped_answer_is_named() {
    for (answers, expected) in [
        (json!({"ship": true, "note": ""}), r#""region" has no answer"#),
        (json!({"shop": true}), r#"no question is named "shop""#),
        (json!({"ship": "sure"}), r#"the answer to "ship" must be yes or no"#),
        (json!({"ship": true, "note": "", "region": "mars"}), r#"must be one of ["eu", "us"]"#),
    ] {
        let error = Outcome::answer(&asked(), from_value(answers).unwrap()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn questions_that_cannot_be_answered_do_not_parse() {
    let choice =
        |options: Value| json!({"name": "a", "prompt": "?", "type": "choice", "options": options});
    for (list, expected) in [
        (json!([]), "between 1 and"),
        (json!([choice(json!(["x"]))]), "two or more options"),
        (json!([choice(json!(["x", "x"]))]), "all different"),
        (json!(vec![choice(json!(["x", "y"])); 2]), "two questions are named"),
        (json!([{"name": "a", "prompt": " ", "type": "text"}]), "needs a prompt"),
    ] {
        let error = from_value::<Questions>(list).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
