//! Binds the exceptions for pushes and pull requests to the project's own remote, so that none
//! lets the project's contents go to a repository that nobody named.

use std::path::Path;

use vetogate_effects::{Destination, GitQuestion, Operation, RepositoryName};

use crate::judge::Judge;
use crate::layout::git_folder;
use crate::policy::{Exception, OWN_REMOTE};
use crate::table::RuleField;

impl Judge<'_> {
    /// Whether the operation goes where an exception, whose conditions hold, lets it.
    pub fn stays_bound(&self, exception: &Exception<'_>, operation: &Operation) -> bool {
        let names = |field| exception.unbinding_fields().any(|it| it == field);
        let names_another = names(RuleField::Target) || names(RuleField::Host);
        match &operation.destination {
            _ if !exception.is_bound() => true,
            Destination::InDoubt => false,
            Destination::Untold => exception.unbinding_fields().next().is_some(),
            Destination::Named { name, from } => {
                names_another
                    || (from.as_ref().is_none_or(|it| self.is_projects_repository(it))
                        && self.is_own(name))
            }
            // In another repository, the same name may stand for any address.
            Destination::Remote { folder, name } => {
                names(RuleField::Host)
                    || (self.is_projects_repository(folder)
                        && (names_another || name.as_ref().is_none_or(|it| it == OWN_REMOTE)))
            }
        }
    }

    /// Whether a change of a remote would move what some exception is bound to.
    pub fn unbinds(&self, operation: &Operation) -> bool {
        let may_be_projects = || match &operation.destination {
            Destination::Remote { folder, .. } if folder.is_absolute() => {
                self.is_projects_repository(folder)
            }
            _ => true,
        };
        self.policy.exceptions().any(|(_, it)| it.is_bound()) && may_be_projects()
    }

    fn is_own(&self, name: &RepositoryName) -> bool {
        let Some(own) = self.layout.project.as_ref().and_then(|it| self.facts.repository(it))
        else {
            return false;
        };
        let key = format!("remote.{OWN_REMOTE}.url");
        let addresses = self.facts.git(&own.root, GitQuestion::Setting(&key)).ok().flatten();
        addresses.iter().flatten().any(|address| RepositoryName::of_address(address) == *name)
    }

    /// A worktree of the project counts, and a submodule or a clone inside it does not.
    pub fn is_projects_repository(&self, folder: &Path) -> bool {
        let shared = |path| Some(git_folder(self.facts, &self.facts.used_by_git(path)?.root));
        let own = self.layout.project.as_deref().and_then(shared);
        own.is_some() && own == shared(folder)
    }
}
