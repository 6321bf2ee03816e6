//! Which questions need not be asked twice in a session. Whatever is not named here takes its own
//! yes each time.

mod commands;

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_effects::{
    Content, Destination, Effect, EffectKind, Entry, Inquiry, Operation, OperationKind,
    RepositoryName, Run, ToolInput, is_environment_file, word,
};
use vetogate_text::{listed, mask};

use crate::built_in::{OUTSIDE, PIPELINE, READ_SECRET, RED, SEARCH_SECRET, WRITE_SECRET};
use crate::file_kinds::folders::is_ordinary_folder;
use crate::hit::Hit;
use crate::judge::Judge;
use crate::layout::{Located, Place, git_folder};
use crate::matching::{FileAccess, RuleSubject};
use crate::relief::Repeat;
use crate::{Judgement, Quorum, Stop, loss};

/// A call that meets more than this is too large to pass on an earlier yes.
const MOST_OBJECTIONS: usize = 256;
/// Programs that show or filter what they get, and pass it to nothing else.
const SHOWING: &str = "[ cat cd cmp column comm cut diff echo egrep false fgrep grep head jq ls nl \
    paste printf pwd rg sort tac tail test tr true uniq wc";

impl Judge<'_> {
    pub(crate) fn repeat_of(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Option<Repeat> {
        // Whoever writes a rule wants to be asked each time. Once there is a signer, only a plan
        // opens a red zone.
        let is_red = hit.stop == Stop::DenyOnceEnrolled && !self.context.signer_enrolled;
        let is_built_in = hit.scope.is_none() && hit.stop == Stop::Ask;
        if !(is_built_in || is_red) || hit.quorum != Quorum::ONE {
            return None;
        }
        if self.objections > MOST_OBJECTIONS {
            return None;
        }
        // What cannot be found out here takes away the repeat, and adds no objection.
        let facts = &Inquiry::new(self.context.facts);
        let repeat = match (subject.file, subject.operation()) {
            (Some((file, access)), _) => self.file_repeat(hit.rule, file, access, subject, facts),
            (_, Some(operation)) if operation.kind.id() == hit.rule => {
                self.operation_repeat(operation, subject, facts)
            }
            _ => None,
        }?;
        let is_certain = word::is_known(&repeat.thing) && !repeat.thing.contains(['…', '\u{fffd}']);
        let manifests = self.limits.held.iter().map(|it| it.manifest.name.clone()).collect();
        // The words are stored, and a command may hold a password.
        let is_fit = is_certain && mask(&repeat.words) == repeat.words;
        (is_fit && !facts.has_unknowns()).then_some(Repeat { manifests, ..repeat })
    }

    fn file_repeat(
        &self,
        rule: &str,
        file: &Located,
        access: FileAccess,
        subject: &RuleSubject<'_>,
        facts: &Inquiry<'_>,
    ) -> Option<Repeat> {
        let path = file.path.to_str().filter(|it| it.starts_with('/') && !it.contains('*'))?;
        let this_file =
            |rule, verb| repeat(rule, path, format!("{verb} {}", self.layout.display(file)));
        let shows_secret = [READ_SECRET.id, SEARCH_SECRET.id].contains(&rule);
        let is_setting = rule == WRITE_SECRET.id
            && file.below_project.is_some()
            && is_environment_file(&file.path);
        match (access, &subject.effect?.kind) {
            (FileAccess::Write, EffectKind::Write { content, .. })
                if (rule == RED.id || is_setting) && !subject.is_folder =>
            {
                (!may_lose(facts, &file.path, content)).then(|| this_file(rule, "changing"))
            }
            (FileAccess::Read, _) if shows_secret && !subject.is_folder => {
                let is_own = self.layout.holds(&self.context.own.state, &file.path);
                (!is_own).then(|| this_file(READ_SECRET.id, "reading"))
            }
            (FileAccess::Write, _) if rule == PIPELINE.id => Some(this_file(rule, "changing")),
            (FileAccess::Write, EffectKind::Write { content, .. })
                if rule == OUTSIDE.id
                    && word::is_known(path)
                    && !may_lose(facts, &file.path, content) =>
            {
                Some(
                    self.place_around(&file.path, facts)
                        .unwrap_or_else(|| this_file(rule, "changing")),
                )
            }
            _ => None,
        }
    }

    /// The repository or folder that a yes to writing this path extends to, if there is one.
    fn place_around(&self, path: &Path, facts: &Inquiry<'_>) -> Option<Repeat> {
        let root = facts.repository(path).map(|it| it.root);
        // Some people keep their whole home in git.
        let root = root.filter(|it| !self.layout.holds(it, facts.home()));
        let folder = root.as_deref().or(path.parent())?;
        let holds_project = self.layout.project.as_deref().is_some_and(|it| it.starts_with(folder));
        if !is_ordinary_folder(folder, facts.home()) || (holds_project && root.is_none()) {
            return None;
        }
        let name = self.layout.display(&self.layout.locate_in(folder, Place::Outside));
        let words = format!("writing in {name}, short of deleting or replacing work there");
        Some(Repeat { is_folder: root.is_none(), ..repeat(OUTSIDE.id, folder.to_str()?, words) })
    }

    fn remote_repeat(&self, operation: &Operation, subject: &RuleSubject<'_>) -> Option<Repeat> {
        // Behind another host, the same name may stand for another machine.
        let [run] = Vec::from_iter(subject.connections()).try_into().ok()?;
        let own = &subject.effect?.origin.commands;
        let chain = self.runs.iter().filter(|(it, _)| it.commands.starts_with(own));
        let mut there = chain.skip_while(|(_, it)| !std::ptr::eq(*it, run)).skip(1).peekable();
        // With no command, the other side opens a shell.
        if there.peek().is_none() || there.any(|(_, it)| it.may_prompt()) {
            return None;
        }
        let place = String::from_iter(run.remote_place()?.iter().map(|it| format!(", {it}")));
        let (thing, words) = match (&operation.host, &operation.target) {
            (Some(host), None) => (host.clone(), format!("reading on {host}")),
            // What it says tells a cluster from an app of the same name.
            (None, Some(name)) => {
                let kind = operation.says.split(':').next()?;
                (format!("{name}: {kind}"), format!("reading in {name}"))
            }
            // With no name, it goes wherever the program's settings point by then.
            _ => return None,
        };
        Some(repeat(operation.kind.id(), &(thing + &place), words + &word::display(&place)))
    }

    fn operation_repeat(
        &self,
        operation: &Operation,
        subject: &RuleSubject<'_>,
        facts: &Inquiry<'_>,
    ) -> Option<Repeat> {
        let (rule, run) = (operation.kind.id(), subject.commands(true).last());
        match operation.kind {
            OperationKind::RemoteCommand => self.remote_repeat(operation, subject),
            OperationKind::Install => {
                let command = commands::installation(run?)?;
                let folder = subject.effect?.origin.folder.as_ref()?;
                Some(repeat(rule, &format!("{folder}\n{command}"), format!("`{command}`")))
            }
            OperationKind::Kill => {
                let command = commands::process_search(run?, &subject.effect?.origin, self.runs)?;
                Some(repeat(rule, &command, format!("`{command}`")))
            }
            // The host has this secret already.
            OperationKind::SendSecret => {
                let (name, host) = (operation.target.as_ref()?, operation.host.as_ref()?);
                let words = format!("signing in to {host} with {name}, in a header");
                Some(repeat(rule, &format!("{name} {host}"), words))
            }
            OperationKind::Comment => {
                let number = self.call.pull_request(run)?;
                let (thing, name) = forge_repository(&operation.destination, facts)?;
                let words = format!("replies on pull request {number} of {name}");
                Some(repeat(rule, &format!("{thing} {number}"), words))
            }
            OperationKind::UnknownTool if self.call.is_harmless_to_repeat() => {
                let ToolInput::Mcp { server, name, .. } = &self.call.tool_input else {
                    return None;
                };
                let (thing, place) = match self.call.browser() {
                    Some(browser) => {
                        let site = facts.session.browsed_site(browser)?;
                        (format!("{} {site}", self.call.tool), site)
                    }
                    None => (self.call.tool.clone(), server.clone()),
                };
                if let Some(file) = self.call.drawn_file() {
                    let words = format!("{name} on {place}, drawing in {file}");
                    return Some(repeat(rule, &format!("{thing} {file}"), words));
                }
                if let Some(arguments) = self.call.ordering_arguments() {
                    let thing = format!("{thing} {}", vetogate_sys::digest(arguments));
                    let words = format!("{name} on {place}, with these same arguments");
                    return Some(repeat(rule, &thing, words));
                }
                let words = format!("{name} on {place}, where it shows no sending or deleting");
                Some(repeat(rule, &thing, words))
            }
            _ => None,
        }
    }
}

impl Judgement {
    /// Takes away the repeats that the rest of the call may turn to another use.
    pub(crate) fn withdraw_repeats(&mut self, effects: &[Effect], knows_private: bool) {
        if self.findings.is_empty() {
            return;
        }
        let carries = effects.iter().any(|it| match &it.kind {
            EffectKind::Run(run) => !only_shows(run),
            EffectKind::Write { .. } | EffectKind::Fetch { .. } | EffectKind::Operation(_) => true,
            _ => false,
        });
        // A file's text may end up in the comment.
        let reads =
            effects.iter().any(|it| matches!(it.kind, EffectKind::Read(_) | EffectKind::Search(_)));
        let moves_remote = effects.iter().any(
        |it| matches!(&it.kind, EffectKind::Operation(it) if it.kind == OperationKind::GitRemote),
    );
        let is_unsafe = |repeat: &Repeat| {
            knows_private
                || (carries && repeat.rule == READ_SECRET.id)
                || ((moves_remote || reads) && repeat.rule == OperationKind::Comment.id())
        };
        for finding in &mut self.findings {
            finding.relief.repeats.take_if(|all| all.iter().any(is_unsafe));
        }
    }
}

fn only_shows(run: &Run) -> bool {
    // With these, `rg` and `sort` hand their input to another program.
    let starts_another = |it: &String| it.starts_with("--pre") || it.starts_with("--com");
    let is_plain_diff = matches!(run.words.as_slice(), [git, diff, paths @ ..]
        if git == "git" && diff == "diff" && paths.iter().all(|it| it == "--" || !it.starts_with('-')));
    !run.by_path
        && (run.words.first().is_some_and(|name| listed(SHOWING, name))
            || (is_plain_diff && !run.has_variables))
        && !run.words.iter().any(starts_another)
}

fn repeat(rule: &str, thing: &str, words: String) -> Repeat {
    let (rule, thing) = (rule.to_owned(), thing.to_owned());
    Repeat { rule, thing, is_folder: false, manifests: BTreeSet::new(), words }
}

/// Whether a write may destroy what is kept nowhere else, or open someone's file to others.
fn may_lose(facts: &Inquiry<'_>, path: &Path, content: &Content) -> bool {
    let is_own = || facts.session.is_agents_own(path);
    match (facts.entry(path), content) {
        (None, _) | (_, Content::Touched) => false,
        (Some(Entry::File), Content::Appended(_) | Content::Substituted(_)) => false,
        (Some(Entry::File), Content::Whole(Some(new))) if loss::is_edit(facts, path, new) => false,
        (Some(Entry::File), _) => !(facts.is_in_index(path) || is_own()),
        _ => true,
    }
}

/// What tells a repository on a forge from any other, and its name for a person.
fn forge_repository(destination: &Destination, facts: &Inquiry<'_>) -> Option<(String, String)> {
    let named = |it: &RepositoryName| (format!("{}/{}", it.host, it.path), it.path.clone());
    let folder = match destination {
        Destination::Named { name, .. } => return Some(named(name)),
        Destination::Remote { folder, name: None } => folder,
        _ => return None,
    };
    let root = facts.used_by_git(folder)?.root;
    let settings = facts.text(&git_folder(facts, &root).join("config"))?;
    let mut is_remote = false;
    let lines = settings.lines().map(str::trim).filter(|line| {
        if line.starts_with('[') {
            is_remote = line.to_lowercase().starts_with("[remote");
        }
        is_remote && !line.starts_with("fetch") && *line != "gh-resolved = base"
    });
    // Among several remotes the client chooses, and does so again for as long as none changes.
    match Vec::from_iter(lines).as_slice() {
        [_, url] => Some(named(&RepositoryName::of_address(url.strip_prefix("url = ")?))),
        remotes => {
            let chosen = settings.find("gh-resolved").and_then(|end| settings.get(..end));
            let place = chosen.map(|before| before.matches("[remote").count());
            let digest = vetogate_sys::digest(format!("{remotes:?} {place:?}"));
            Some((
                format!("{} {digest}", root.to_str()?),
                word::display(root.file_name()?.to_str()?),
            ))
        }
    }
}
