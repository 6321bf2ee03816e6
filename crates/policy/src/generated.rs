//! Keeps the files that are generated from this crate fresh.

use std::fmt::Write;
use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::file::form::File;
use crate::{Stop, built_in_rules};

/// Fails if the file differs from `text`, or rewrites it if `UPDATE_GENERATED` is set.
fn assert_fresh(path: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    let advice = "run scripts/generate";
    assert!(std::fs::read_to_string(file).unwrap() == text, "{path} is stale: {advice}");
}

#[test]
fn the_page_of_rules_is_the_one_that_the_table_gives() {
    let mut page = "# Built-in rules\n\n\
        <!-- Generated from crates/policy/src/built_in.rs. -->\n\n\
        A call that meets none of these passes. An [exception](policy.md#exceptions) names a rule \
        by its id.\n"
        .to_owned();
    let sections = [
        (Stop::Hard, "Hard denies", "No approval or exception lifts these."),
        (Stop::Deny, "Denied", "A yes at the agent's own prompt does not lift these."),
        (Stop::DenyOnceEnrolled, "Denied once a signer is enrolled", "Until then, these ask."),
        (Stop::Signature, "Asked, for a signature", "Only a signed approval serves."),
        (Stop::Ask, "Asked", "A person's yes lets the call run."),
    ];
    for (stop, title, note) in sections {
        let head = "| Rule | The call… | Why | The way out |\n|---|---|---|---|";
        writeln!(page, "\n## {title}\n\n{note}\n\n{head}").unwrap();
        let mut rules: Vec<_> = built_in_rules().filter(|rule| rule.stop == stop).collect();
        rules.sort_by_key(|rule| rule.id);
        for rule in rules {
            writeln!(page, "| `{}` | {} | {} | {} |", rule.id, rule.covers, rule.why, rule.way_out)
                .unwrap();
        }
    }
    assert_fresh("docs/rules.md", &page);
}

#[test]
fn the_published_schema_is_the_one_that_the_form_gives() {
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<File>();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    assert_fresh("schema/vetogate.schema.json", &text);
}

#[test]
fn the_page_of_keys_is_the_one_that_the_form_gives() {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<File>().to_value();
    let mut page = "# Policy keys\n\n<!-- Generated from crates/policy/src/file/form.rs. -->\n\n\
        Every key of `vetogate.toml`. [Policy](policy.md) says how the file works.\n"
        .to_owned();
    describe_table("", "The top level", &schema, &mut page);
    assert_fresh("docs/keys.md", &page);
}

/// The forms that a value may take, apart from being absent.
fn alternatives(schema: &Value) -> Vec<&Value> {
    match ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array()) {
        Some(all) => all.iter().flat_map(alternatives).collect(),
        None if schema["type"] == "null" => Vec::new(),
        None => vec![schema],
    }
}

fn kind_of_value(schema: &Value) -> String {
    let kind = |form: &Value| {
        let named =
            form["enum"].as_array().cloned().or(form.get("const").map(|it| vec![it.clone()]));
        if let Some(values) = named {
            let values = values.iter().filter(|it| !it.is_null()).map(|it| format!("`{it}`"));
            return values.collect::<Vec<_>>().join(", ");
        }
        match form["type"].as_str().or(form["type"][0].as_str()) {
            Some("array") => format!("list of {}", kind_of_value(&form["items"])),
            Some("object") => "table".to_owned(),
            Some("boolean") => "`true`, `false`".to_owned(),
            Some("integer" | "number") => "number".to_owned(),
            _ => "text".to_owned(),
        }
    };
    alternatives(schema).into_iter().map(kind).collect::<Vec<_>>().join(", ")
}

fn describe_table(path: &str, heading: &str, table: &Value, page: &mut String) {
    let about = |it: &Value| it["description"].as_str().unwrap_or_default().replace('\n', " ");
    writeln!(page, "\n## {heading}\n\n| Key | Value | Meaning |\n|---|---|---|").unwrap();
    let keys = table["properties"].as_object().unwrap();
    for (key, value) in keys {
        let is_required =
            table["required"].as_array().is_some_and(|it| it.contains(&key.as_str().into()));
        let note = if is_required { " Required." } else { "" };
        let meaning = Some(about(value)).filter(|it| !it.is_empty());
        let meaning = meaning.unwrap_or_else(|| about(&value["items"])).replace('|', "\\|");
        writeln!(page, "| `{key}` | {} | {meaning}{note} |", kind_of_value(value)).unwrap();
    }
    for (key, value) in keys {
        let path = format!("{path}.{key}");
        describe_tables_in(path.trim_start_matches('.'), 1, value, page);
    }
}

fn describe_tables_in(path: &str, brackets: usize, schema: &Value, page: &mut String) {
    for form in alternatives(schema) {
        if form.get("properties").is_some() {
            let heading = format!("`{}{path}{}`", "[".repeat(brackets), "]".repeat(brackets));
            describe_table(path, &heading, form, page);
        } else if form["items"].is_object() {
            describe_tables_in(path, 2, &form["items"], page);
        } else if form["additionalProperties"].is_object() {
            describe_tables_in(&format!("{path}.NAME"), 1, &form["additionalProperties"], page);
        }
    }
}
