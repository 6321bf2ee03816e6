//! `vetogate check`.

mod addresses;
mod each_check;
mod exceptions;
mod generators;
mod outside;
mod reports;

use serde_json::Value;

use crate::support::World;

const URL: &str = "https://bakery.example/";

/// A page that passes every check, with more in its head and its body.
fn page(head: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html><head><title>Bread</title>\n\
        <meta name=description content='Bread, daily.'>{head}</head>\n<body>{body}</body></html>\n"
    )
}

/// The report on a folder, whose exit code must agree with it.
#[track_caller]
fn report(world: &World, arguments: &[&str]) -> Value {
    let ran = world.vetogate(&[&["check", "--json"], arguments].concat());
    let report = ran.json();
    let passed = report["faults"].as_array().unwrap().is_empty();
    assert_eq!((ran.code, &report["passed"]), (i32::from(!passed), &passed.into()), "{ran:#?}");
    report
}

/// Each fault as its check and its address, or else its file.
#[track_caller]
fn faults(world: &World, arguments: &[&str]) -> Vec<String> {
    let describe = |fault: &Value| {
        let subject = fault["address"].as_str().or(fault["file"].as_str()).unwrap();
        format!("{} {subject}", fault["check"].as_str().unwrap())
    };
    report(world, arguments)["faults"].as_array().unwrap().iter().map(describe).collect()
}

const NONE: [&str; 0] = [];
