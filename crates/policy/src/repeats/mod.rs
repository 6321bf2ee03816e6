//! Which questions need not be asked twice in a session. Whatever is not named here takes its own
//! yes each time.

mod commands;
mod files;
mod pushes;

use vetogate_effects::{
    Destination, Effect, EffectKind, Inquiry, Operation, OperationKind, RepositoryName, Run,
    ToolInput, word,
};
use vetogate_text::{listed, mask};

use crate::built_in::READ_SECRET;
use crate::hit::Hit;
use crate::judge::Judge;
use crate::layout::git_folder;
use crate::matching::RuleSubject;
use crate::relief::{Repeat, repeat};
use crate::{Judgement, Quorum, Stop};

/// A call that meets more than this is too large to pass on an earlier yes.
const MOST_OBJECTIONS: usize = 256;
/// Programs that show or filter what they get, and pass it to nothing else.
const SHOWING: &str = "[ cat cd cmp column comm cut diff echo egrep false fgrep grep head jq ls nl \
    paste printf pwd rg sort tac tail test tr true uniq wc";

impl Judge<'_> {
    pub(crate) fn repeat_of(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Option<Repeat> {
        // Whoever writes a rule or a zone wants to be asked each time.
        if hit.scope.is_some() || hit.stop != Stop::Ask || hit.quorum != Quorum::ONE {
            return None;
        }
        if self.objections > MOST_OBJECTIONS {
            return None;
        }
        // What cannot be found out here takes away the repeat, and adds no objection.
        let facts = &Inquiry::new(self.context.facts);
        let repeat = match (subject.file, subject.operation()) {
            (Some((file, access)), _) => self.file_repeat(hit.rule, file, access, subject, facts),
            (_, Some(operation)) if hit.rule == OperationKind::Push.id() => {
                self.push_repeat(hit, operation, subject, facts)
            }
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
            OperationKind::System => {
                let place = commands::unmounted(run?)?;
                Some(repeat(rule, place, format!("unmounting {place}")))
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
                || (moves_remote && repeat.rule == OperationKind::Push.id())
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
