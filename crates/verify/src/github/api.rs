//! The parts of GitHub's answers that are read.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub state: String,
    pub merged_at: Option<String>,
    /// `None` for an account that has been deleted.
    pub user: Option<Account>,
    pub head: Commit,
}

#[derive(Deserialize)]
pub struct Commit {
    pub sha: String,
}

#[derive(Deserialize)]
pub struct Account {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: String,
}

#[derive(Deserialize)]
pub struct PullReview {
    pub user: Option<Account>,
    pub state: String,
    /// `None` once the commit is gone.
    pub commit_id: Option<String>,
}

#[derive(Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    pub previous_filename: Option<String>,
}
