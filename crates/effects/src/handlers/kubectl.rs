//! `kubectl get`, which prints a secret's values in some output formats.

use crate::OperationKind;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;

pub fn get(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let format = args.value("--template").or(args.value("--output"));
    let mut path = args.values("--raw").flat_map(|path| path.split(['/', '?']));
    let prints_secret = path.any(|part| part == "secrets")
        || (kinds(args).any(is_secret) && format.is_some_and(|it| !shows_only_metadata(it)));
    if prints_secret {
        analysis.operation(OperationKind::PrintSecret, "prints secrets that the cluster holds");
    }
    Stream::unknown()
}

/// The kinds of resource in `KIND,KIND NAME` or in `KIND/NAME KIND/NAME`.
fn kinds<'a>(args: &'a Args<'_>) -> impl Iterator<Item = &'a str> {
    let lists = args.operands().enumerate().filter(|(place, it)| *place == 0 || it.contains('/'));
    lists.flat_map(|(_, list)| list.split('/').next().unwrap_or_default().split(','))
}

/// A kind may be in any letter case, and be followed by its version: `Secret.v1`.
fn is_secret(kind: &str) -> bool {
    let name = kind.split('.').next().unwrap_or_default();
    name.eq_ignore_ascii_case("secret") || name.eq_ignore_ascii_case("secrets")
}

fn shows_only_metadata(format: &str) -> bool {
    let is_harmless = |field: &str| {
        // An annotation holds a copy of the manifest that was last applied.
        (field.contains(".metadata.") && !field.contains("annotations") && !field.ends_with(".*"))
            || (field.ends_with(".type") && !field.contains(".data"))
            || (matches!(field, ".items" | ".items[*]") && format.contains("range"))
    };
    let words = format.split([' ', '{', '}', ',', ':', '=']);
    let mut fields = words.filter(|word| word.contains(['.', '@', '['])).peekable();
    matches!(format, "name" | "wide") || (fields.peek().is_some() && fields.all(is_harmless))
}
