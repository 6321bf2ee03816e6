//! The files that tell a CI service what to run.

use vetogate_effects::word;
use vetogate_text::listed;

use super::names::{extension, file_name};

const NAMES: &str = "jenkinsfile .gitlab-ci.yml .travis.yml .drone.yml .woodpecker.yml \
    .woodpecker.yaml .cirrus.yml appveyor.yml .appveyor.yml azure-pipelines.yml \
    bitbucket-pipelines.yml buildspec.yml cloudbuild.yaml cloudbuild.yml codemagic.yaml";
/// Every YAML file in these is a pipeline, or a part of one.
const FOLDERS: [&str; 9] = [
    "/.github/workflows/",
    "/.github/actions/",
    "/.gitea/workflows/",
    "/.forgejo/workflows/",
    "/.gitlab/ci/",
    "/.circleci/",
    "/.buildkite/",
    "/.woodpecker/",
    "/.semaphore/",
];

/// `path` is in lower case.
pub(crate) fn is_pipeline(path: &str) -> bool {
    let name = file_name(path);
    let may_be_yaml = listed("yml yaml", extension(name)) || name.ends_with(word::is_hole);
    listed(NAMES, name) || (may_be_yaml && FOLDERS.iter().any(|folder| path.contains(folder)))
}
