//! `github`: whose approval of a pull request counts.

use serde::Deserialize;

use crate::policy::Layer;
use crate::syntax::error::Mistake;
use crate::syntax::values::SpannedText;
use crate::{BuiltIn, Policy, PolicyChanges, PolicyScope};

pub use crate::policy::sections::github::Section;

pub(crate) const RULES: &[BuiltIn] = &[];

const PUBLIC_API: &str = "https://api.github.com";

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "github"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// The project's repository, as `OWNER/NAME`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    repository: Option<SpannedText>,
    /// The decisions repository, as `OWNER/NAME`, if it is one of its own.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    decisions: Option<SpannedText>,
    /// The accounts whose review counts. Without it, every person who may write to the repository.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    reviewers: Vec<SpannedText>,
    /// The address of the REST API, for GitHub Enterprise.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    api: Option<SpannedText>,
}

impl Section {
    pub fn api(&self) -> &str {
        self.api.as_deref().unwrap_or(PUBLIC_API)
    }

    /// Whether the policy lets this account review.
    pub fn lists(&self, login: &str) -> bool {
        self.reviewers.is_empty() || self.reviewers.contains(&login.to_lowercase())
    }
}

impl Policy {
    /// The project's settings. Those of the user's file come first, where it has any.
    pub fn github(&self) -> Section {
        let [user, project] =
            PolicyScope::BOTH.map(|scope| self.layer(scope).sections.github.clone());
        Section {
            repository: user.repository.or(project.repository),
            decisions: user.decisions.or(project.decisions),
            reviewers: if user.reviewers.is_empty() { project.reviewers } else { user.reviewers },
            api: user.api.or(project.api),
        }
    }
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    Ok(Section {
        repository: form.repository.as_ref().map(repository).transpose()?,
        decisions: form.decisions.as_ref().map(repository).transpose()?,
        reviewers: form.reviewers.iter().map(login).collect::<Result<_, _>>()?,
        api: form.api.as_ref().map(address).transpose()?,
    })
}

fn is_name(text: &str) -> bool {
    !text.trim_matches('.').is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn repository(text: &SpannedText) -> Result<String, Mistake> {
    let name = text.get_ref().trim();
    match name.split_once('/') {
        Some((owner, rest)) if is_name(owner) && is_name(rest) => Ok(name.to_owned()),
        _ => Err(Mistake::at(text, "write a repository as `OWNER/NAME`")),
    }
}

fn login(text: &SpannedText) -> Result<String, Mistake> {
    let name = text.get_ref().trim().trim_start_matches('@');
    let mistake = || Mistake::at(text, "write the login of one person; a team cannot be listed");
    is_name(name).then(|| name.to_lowercase()).ok_or_else(mistake)
}

fn address(text: &SpannedText) -> Result<String, Mistake> {
    let address = text.get_ref().trim().trim_end_matches('/');
    let is_web = ["https://", "http://"].iter().any(|scheme| address.starts_with(scheme));
    let mistake = || Mistake::at(text, "write an address such as `https://HOST/api/v3`");
    is_web.then(|| address.to_owned()).ok_or_else(mistake)
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let (old, new) = (old.github(), new.github());
    let places = [
        ("the project", old.repository.as_deref(), new.repository.as_deref()),
        ("the decisions", old.decisions.as_deref(), new.decisions.as_deref()),
        ("GitHub", Some(old.api()), Some(new.api())),
    ];
    for (what, _, after) in places.into_iter().filter(|(_, before, after)| before != after) {
        let place = after.map_or("no repository".to_owned(), |name| format!("`{name}`"));
        changes.add(false, format!("takes approvals for {what} from {place}"));
    }
    if old.reviewers != new.reviewers {
        let is_fewer = !new.reviewers.is_empty() && new.reviewers.iter().all(|it| old.lists(it));
        let who = match new.reviewers.as_slice() {
            [] => "everyone who may write".to_owned(),
            logins => logins.join(", "),
        };
        changes.add(is_fewer, format!("counts pull request reviews by {who}"));
    }
}
