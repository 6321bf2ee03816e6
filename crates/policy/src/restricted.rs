//! The verdicts for when agents may only read: under a policy that does not parse, or a pause.

use std::path::Path;

use vetogate_effects::{Call, Effect, EffectKind, Run, ToolInput, is_builtin};
use vetogate_text::listed;

use crate::built_in::{BROKEN, PAUSED, POLICY};
use crate::hit::Hit;
use crate::{Context, Judgement, Policy, judge};

/// Programs that do nothing besides the effects that the analysis reports for them.
const READERS: &str = "ack ag awk base64 basename bat cat cksum cmp column comm cut date df diff \
    dirname du echo egrep fd fgrep file find fold grep head hexdump id jq less ls md5sum more nl od \
    paste printf ps pwd readlink realpath rev rg sed seq sha1sum sha256sum shasum sleep sort stat \
    strings tac tail tee timeout tr tree type uname uniq wc whereis which whoami xargs xxd";
const GIT_READERS: &str = "blame cat-file check-ignore describe diff grep log ls-files ls-tree \
    merge-base rev-list rev-parse shortlog show show-ref status";
const GIT_LISTINGS: &str = "-a -l -r -v -vv --all --list --show-current";
const OWN_READERS: &str = "--help --version doctor explain help log requests show";

/// Whether the call is known to change nothing. A program that nobody has described is not.
pub fn only_reads(call: &Call, effects: &[Effect]) -> bool {
    !matches!(call.tool_input, ToolInput::StartAgent(_)) && effects.iter().all(reads)
}

fn reads(effect: &Effect) -> bool {
    match &effect.kind {
        EffectKind::Read(_)
        | EffectKind::Search(_)
        | EffectKind::Probe(_)
        | EffectKind::Fetch { .. } => true,
        EffectKind::Run(run) => is_reader(run),
        _ => false,
    }
}

fn is_reader(run: &Run) -> bool {
    let Some((program, arguments)) = run.words.split_first() else { return true };
    let command = run.operands.get(1).or(arguments.first()).map_or("", String::as_str);
    match program.as_str() {
        "git" if listed("branch remote tag", command) => {
            arguments.iter().skip(1).all(|word| listed(GIT_LISTINGS, word))
        }
        "git" => listed(GIT_READERS, command),
        "vetogate" => listed(OWN_READERS, command) || arguments == ["policy", "check"],
        _ => listed(READERS, program) || is_builtin(program),
    }
}

/// Denies all but reads. Reads still need the ordinary judgement.
pub fn judge_paused(call: &Call, effects: &[Effect]) -> Judgement {
    if only_reads(call, effects) {
        return Judgement::default();
    }
    refuse(Hit::built_in(PAUSED, "does more than read while agents are paused"), call, effects)
}

/// Judges a call while `file` does not parse. `problem` names the line.
pub fn judge_broken(
    call: &Call,
    effects: &[Effect],
    file: &Path,
    problem: &str,
    context: &Context<'_>,
) -> Judgement {
    let mut judgement = judge(call, effects, &Policy::default(), context);
    if only_reads(call, effects) {
        return judgement;
    }
    let repairs = |effect: &Effect| match &effect.kind {
        EffectKind::Write { target, .. } => target.names().any(|path| path == file),
        EffectKind::Discard(paths) => paths == &[file],
        _ => false,
    };
    let restores = |effect: &Effect| match &effect.kind {
        EffectKind::Run(run) => matches!(&*run.operands, [git, command, ..]
            if git == "git" && listed("checkout restore", command)),
        _ => false,
    };
    let is_repair = effects.iter().any(repairs)
        && effects.iter().all(|effect| reads(effect) || repairs(effect) || restores(effect));
    let broken = format!("{}, which does not parse ({problem})", file.display());
    let hit = if is_repair {
        judgement.findings.retain(|finding| finding.rule != POLICY.id);
        Hit::built_in(POLICY, format!("changes {broken}"))
    } else {
        Hit::built_in(BROKEN, format!("does more than read under {broken}"))
    };
    judgement.merge(refuse(hit, call, effects));
    judgement
}

fn refuse(hit: Hit<'_>, call: &Call, effects: &[Effect]) -> Judgement {
    let origin = effects.iter().find(|effect| !reads(effect)).map(|effect| effect.origin.clone());
    Judgement::of(vec![hit.finding(call.tool.clone(), origin.unwrap_or_default(), false)])
}
