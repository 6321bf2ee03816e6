//! A batch of drawing steps that is written as calls, such as `a = Insert(page, {…})`.

/// The names of all that the text calls. `None` if it holds anything but calls and assignments.
pub(super) fn called_names(text: &str) -> Option<Vec<&str>> {
    let (mut names, mut depth, mut rest) = (Vec::new(), 0_usize, text.trim_start());
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    while let Some(first) = rest.chars().next() {
        let (name, after) =
            rest.split_at_checked(rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()))?;
        rest = match first {
            _ if !name.is_empty() => {
                match after.trim_start().chars().next() {
                    Some('(') => names.push(name),
                    next if depth == 0 && next != Some('=') => return None,
                    _ => {}
                }
                after
            }
            '"' | '\'' if depth > 0 => after_string(rest, first)?,
            _ => {
                match first {
                    '(' => depth += 1,
                    ')' => depth = depth.checked_sub(1)?,
                    '=' | ';' => {}
                    _ if depth == 0 || first == '`' => return None,
                    _ => {}
                }
                rest.strip_prefix(first)?
            }
        }
        .trim_start();
    }
    (depth == 0 && !names.is_empty()).then_some(names)
}

fn after_string(text: &str, quote: char) -> Option<&str> {
    let mut letters = text.strip_prefix(quote)?.chars();
    loop {
        match letters.next()? {
            '\\' => drop(letters.next()),
            letter if letter == quote => return Some(letters.as_str()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::called_names;

    #[test]
    fn calls_are_found_at_any_depth_and_not_in_strings() {
        let text = "a = I(page, {text: \"é \\\"send(\", x: send (1)});\nD('b')\n";
        assert_eq!(called_names(text), Some(vec!["I", "send", "D"]));
    }

    #[test]
    fn other_text_is_no_list_of_calls() {
        for text in ["", "publish", "I(a) publish", "I(a) --all", "I(a", "I('a)", "I(`a`)", "a)"] {
            assert_eq!(called_names(text), None, "{text}");
        }
    }
}
