//! Recognising secrets in commands and messages.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

/// A shell word, or a quoted string that may be cut short.
const VALUE: &str = r#"("[^"\n]*"?|'[^'\n]*'?|[^\s"'&;|,)}]+)"#;
const SECRET_NAME: &str = r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret|account)[_-]?key|[_-](?:key|pass|pwd|pat|auth))";

const PRIVATE_KEY: &str = r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)";
const PASSWORD_IN_ADDRESS: &str = r#"://[^\s/:@"']*:([^\s/"']+)@"#;
const WEBHOOK: &str = r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]+)";
const TOKEN: &str = r"\b((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|[sr]k_(?:live|test)_|whsec_|pypi-|AIza|dop_v1_|shpat_|xapp-|GOCSPX-|gsk_|xai-|sbp_|sb_secret_|lin_api_|tskey-|dckr_pat_|glsa_|pplx-|ntn_)[\w-]{12,}|(?:npm|hf|r8)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}|(?:eyJ|SG\.)[\w-]{8,}\.[\w.-]{8,})";

/// Each shape is a few lower-case hints, one of which any match holds, and a pattern whose only
/// group is the secret. Most text holds no hint, and so compiles no pattern.
#[rustfmt::skip]
const SHAPES: [(&[&str], &str); 12] = [
    (&["private key"], PRIVATE_KEY),
    (&["://"], PASSWORD_IN_ADDRESS),
    // Over HTTP, a name with no password is a token.
    (&["://"], r#"https?://([^\s/:@"']+)@"#),
    (&["hooks"], WEBHOOK),
    (&["authorization", "cookie"], r#"(?i)(?:authorization|cookie)\\?["']?\s*:\s*\\?["']?(?:(?:bearer|basic|token) +)?([^"'\n\\]+)"#),
    (&["bearer"], r"(?i)\bbearer +([\w.~+/=-]{8,})"),
    (NAME_HINTS, r#"(?i)NAME(?:_\w+)?\\?["']?(?:(?: *(?::=|=>|:) *| += *|=)\\?)VALUE"#),
    (NAME_HINTS, r"(?i)(?:\s--?[\w-]*NAME|\sset +[\w./:-]*NAME(?: +(?:--body|-b))?|\s-passin|\s-passout) +VALUE"),
    (&["password", "identified"], r"(?i)\b(?:password|identified by) +('[^'\n]*'?)"),
    (&["curl"], r#"\s(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])["']?[^\s:"']*:([^\s"']+)"#),
    (&["mysql", "maria", "sshpass", "login", "mongo", "redis-cli"], r"\b(?:(?:mysql|maria)\w*\s(?:[^\n;|&]*?\s)?-p|(?:sshpass|login|mongo\w*)\s(?:[^\n;|&]*?\s)?-p *|redis-cli\s(?:[^\n;|&]*?\s)?-a +)VALUE"),
    (&["_", "sk-", "glpat-", "xox", "akia", "asia", "aiza", "eyj", "pypi-", "sg.", "xapp-", "gocspx-", "xai-", "tskey-", "pplx-"], TOKEN),
];
const NAME_HINTS: &[&str] = &["pass", "secret", "token", "credential", "key", "pwd", "pat", "auth"];

/// The text with tokens, passwords, credentials in addresses and authorisation headers replaced
/// by `***`.
pub fn mask(text: &str) -> String {
    static PATTERNS: [OnceLock<Option<Regex>>; SHAPES.len()] =
        [const { OnceLock::new() }; SHAPES.len()];
    let lower = text.to_ascii_lowercase();
    let mut masked = text.to_owned();
    for ((hints, pattern), compiled) in SHAPES.iter().zip(PATTERNS.iter()) {
        if !hints.iter().any(|hint| lower.contains(hint)) {
            continue;
        }
        let compile = || Regex::new(&pattern.replace("NAME", SECRET_NAME).replace("VALUE", VALUE));
        if let Some(regex) = compiled.get_or_init(|| compile().ok()) {
            masked = regex.replace_all(&masked, hide_group).into_owned();
        }
    }
    masked
}

fn hide_group(found: &Captures<'_>) -> String {
    let Some((whole, secret)) = found.get(0).zip(found.get(1)) else { return "***".to_owned() };
    if is_reference(secret.as_str()) {
        return whole.as_str().to_owned();
    }
    let before = whole.as_str().get(..secret.start() - whole.start()).unwrap_or_default();
    let after = whole.as_str().get(secret.end() - whole.start()..).unwrap_or_default();
    format!("{before}***{after}")
}

/// `$TOKEN` and `$(cat file)` say where a secret comes from, which a reader needs to see.
pub(crate) fn is_reference(value: &str) -> bool {
    let Some(name) = value.trim_matches('"').strip_prefix('$') else { return false };
    name.starts_with(['(', '{']) || name.chars().all(|it| it.is_ascii_uppercase() || it == '_')
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn the_word_after_an_empty_value_stays() {
        assert_eq!(mask("grep ^ACME_TOKEN= .env"), "grep ^ACME_TOKEN= .env");
        assert_eq!(mask("api_key = hunter2"), "api_key = ***");
    }

    #[test]
    fn every_shape_of_secret_is_hidden() {
        for text in [
            "git push https://me:hunter2@example.com/a.git",
            "git push https://hunter2@example.com/a.git",
            "psql postgres://app:p@hunter2@db.example.com/app",
            "curl -H 'Authorization: Bearer hunter2' example.com",
            "curl -H \"authorization: Basic hunter2==\" example.com",
            "curl -H 'Cookie: a=1; sid=hunter2' example.com",
            "curl -H 'X-Api-Key: hunter2' example.com",
            "curl -su me:hunter2 example.com",
            "curl 'https://example.com/?a=1&access_token=hunter2&b=2'",
            "curl https://hooks.slack.com/services/T0/B0/hunter2",
            r#"curl -d '{"password": "my hunter2"}' example.com"#,
            r#"curl -d "{\"password\":\"hunter2\"}" example.com"#,
            "PGPASSWORD=hunter2 psql",
            "export AWS_SECRET_ACCESS_KEY='a hunter2'",
            "SECRET_KEY_BASE=hunter2 rails s",
            "npm publish --//example.com/:_authToken=hunter2",
            "echo 'apiKey := \"hunter2\"' > a.go",
            "echo \"'password' => 'hunter2'\" > a.php",
            "deploy --password hunter2",
            "deploy --api-key=hunter2",
            "aws configure set aws_secret_access_key hunter2",
            "gh secret set NPM_TOKEN --body hunter2",
            "mysql -u root -phunter2 app",
            "sshpass -p hunter2 ssh example.com",
            "docker login -u me -p hunter2",
            "redis-cli -a hunter2 flushall",
            "psql -c \"ALTER USER app PASSWORD 'hunter2'\"",
            "echo ghp_hunter2hunter2hunter2",
            "echo sk-ant-hunter2hunter2",
            "use Bearer hunter2hunter2",
            "echo eyJhbGciOiJI.hunter2hunter2.abc",
            "echo '-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----'",
        ] {
            let masked = mask(text);
            assert!(!masked.contains("hunter2") && masked.contains("***"), "{masked}");
        }
    }

    #[test]
    fn text_without_a_secret_is_unchanged() {
        for text in [
            "git push -u origin feat/token-refresh",
            "git push git@example.com:a/b.git HEAD:main",
            "curl https://example.com:8443/a@b",
            "curl -H \"Authorization: Bearer $TOKEN\" example.com",
            "API_KEY=\"$(cat key)\" deploy",
            "mkdir -p src/secrets && cat .env",
            "rm --path=src task-runner-configuration",
            "This reads the secret file .env.",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
