//! Places where a parser can report a clean parse and still overlook a command.

use vetogate_effects::EffectKind;

use crate::sandbox::Sandbox;

/// Bash must run `touch M` in each, and the analysis must name that file.
#[track_caller]
fn runs_and_is_seen(commands: &[&str]) {
    for command in commands {
        let sandbox = Sandbox::new();
        let marker = sandbox.work.join("M");
        let effects = sandbox.predict(command);
        let seen = effects.iter().any(
            |effect| matches!(&effect.kind, EffectKind::Write { target, .. } if target.path == marker),
        );
        assert!(sandbox.run(command).contains(&marker), "bash did not run it: {command}");
        assert!(seen, "overlooked in: {command}\n{effects:#?}");
    }
}

#[test]
#[ignore = "needs bash"]
fn a_second_heredoc_on_one_line_is_expanded() {
    runs_and_is_seen(&[
        "cat <<A <<B\nA\n$(touch M)\nB",
        "cat <<'A'; cat <<B\nA\n$(touch M)\nB",
        "cat <<A | cat <<-B\nA\n\t`touch M`\n\tB",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn a_heredoc_ends_where_bash_ends_it() {
    runs_and_is_seen(&[
        "cat <<E\nE\\\n\ntouch M\nE",
        "cat <<'E'\nx\\\nE\ntouch M",
        "cat <<E\n$(\ntouch M\n)\nE",
        "echo $(cat <<E\nx\nE\ntouch M)",
        "echo $(cat <<E\nx\nE); touch M",
        "cat <<E $(echo\ntouch M)\nE",
        "cat <<''\nx\n\ntouch M",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn escaped_backticks_nest() {
    runs_and_is_seen(&[
        "echo `echo \\`touch M\\``",
        "echo `echo \\`echo \\\\\\`touch M\\\\\\`\\``",
        "echo \"`echo \\\"'\\\"; touch M`\"",
        "echo `echo \\$(touch M)`",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn two_parentheses_that_close_apart_are_subshells() {
    runs_and_is_seen(&["echo $((cd d); touch M)", "((cd d); touch M)", "echo $((touch M) )"]);
}

#[test]
#[ignore = "needs bash"]
fn operands_are_read_at_any_depth() {
    runs_and_is_seen(&[
        "echo ${a:-${b:-${c:-${d:-${e:-${f:-${g:-${h:-${i:-${j:-$(touch M)}}}}}}}}}}",
        "a=x; echo ${a#${a#${a#${a#${a#${a#$(touch M)}}}}}}",
        "a=x; echo ${a/x/$(touch M)}",
        "a=x; echo ${a^^$(touch M)}",
        "a=x; echo ${a:$(touch M)0}",
        "echo ${a[$(touch M)1]}",
        "a[$(touch M)1]=2",
        "echo ${a:-<(touch M)}",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn single_quotes_that_protect_nothing_hide_nothing() {
    runs_and_is_seen(&[
        "echo \"${a:-'$(touch M)'}\"",
        "echo $(( '$(touch M)' ))",
        "echo $[ '$(touch M)' ]",
        "cat <<E\n'$(touch M)'\nE",
        "echo $'\\''; touch M #'",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn the_line_after_a_pipeline_is_a_command_of_its_own() {
    runs_and_is_seen(&[
        "echo a | cat | cat\ntouch M",
        "echo a | cat 2>&1 | cat >/dev/null\ntouch M 2>&1",
        "cat <<A | cat\nx\nA\ntouch M",
        "cat <<A |\nx\nA\ntouch M",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn substitutions_count_inside_patterns_and_braces() {
    runs_and_is_seen(&[
        "echo {a,$(touch M)}",
        "[[ a =~ (#|$(touch M)) ]]",
        "[[ a == @(b|$(touch M)) ]]",
        "case a in [$(touch M)]) ;; esac",
        "echo x<(touch M)",
        "declare -a x=($(touch M))",
        "for ((i = 0; i < 1; i++)) { touch M; }",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn a_substitution_comment_or_word_ends_where_bash_ends_it() {
    runs_and_is_seen(&[
        "echo \"$(echo 'a)'; touch M)\"",
        "echo $(case a in a) touch M;; esac)",
        "echo $(echo # )\ntouch M)",
        "echo a\r#; touch M",
        "echo a#; touch M",
        "echo $\\\n(touch M)",
        "true &\\\n& tou\\\nch M",
        "echo # \\\ntouch M",
        "[[ a == a # it's\n ]]; touch M; echo ' ]] #'",
    ]);
}

#[test]
#[ignore = "needs bash"]
fn code_hidden_in_a_value_is_unreadable() {
    for command in [
        "x='a[$(touch M)]'; echo $((x))",
        "let 'a[$(touch M)]'",
        "test -v 'a[$(touch M)]'",
        "x='a[$(touch M)]'; [[ x -eq 1 ]]",
        "x='$(touch M)'; echo ${x@P}",
    ] {
        let sandbox = Sandbox::new();
        assert!(sandbox.run(command).contains(&sandbox.work.join("M")), "{command}");
        crate::check(&[(command, "code.unreadable")]);
    }
}
