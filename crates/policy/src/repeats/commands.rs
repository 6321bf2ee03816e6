//! Commands that change this machine, and do nothing new when they are run again.

use vetogate_effects::{Origin, Run, word};
use vetogate_text::listed;

/// With these, an installer does the same more firmly or more quietly.
const INSISTING: &str = "-f --force --force-reinstall --reinstall -U --upgrade --refresh \
    --no-cache --no-cache-dir --locked -q --quiet -y --yes";
const INSTALLING: &str = "install i add reinstall upgrade";
const REMOVING: &str = "uninstall remove rm purge autoremove";
const SIGNALS: &str = "-9 -15 -2 -KILL -TERM -INT -SIGKILL -SIGTERM -SIGINT";

/// The command without the options that leave unchanged what it installs, and from where.
pub(super) fn installation(run: &Run) -> Option<String> {
    let has = |verbs| run.words.iter().any(|it| listed(verbs, it));
    if !has(INSTALLING) || has(REMOVING) || run.has_variables || run.by_path {
        return None;
    }
    let (mut kept, mut words) = (Vec::new(), run.words.iter().map(String::as_str).peekable());
    let is_name =
        |word: &&str| word.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    while let Some(word) = words.next() {
        // It only fetches anew what is a dependency anyway, unless a version or an address follows.
        if listed("--reinstall-package --refresh-package --upgrade-package", word) {
            words.next_if(is_name);
        // To pip and uv, `-f` names a place to fetch from. That place stays among the words.
        } else if !listed(INSISTING, word) {
            kept.push(word);
        }
    }
    Some(kept.join(" "))
}

/// The words by which a command finds the processes that it ends.
pub(super) fn process_search(
    run: &Run,
    origin: &Origin,
    all: &[(&Origin, &Run)],
) -> Option<String> {
    let search = match run.words.first()?.as_str() {
        "pkill" | "killall" => run,
        // Nothing but one `$(pgrep …)` may give it ids.
        "kill" => {
            let [source] = &*origin.via else { return None };
            let mut inside = all
                .iter()
                .filter(|(it, _)| it.span != origin.span && origin.span.contains(&it.span.start));
            let mut ids = run.words.iter().skip(1).filter(|it| !listed(SIGNALS, it));
            let (_, search) = inside.next().filter(|_| inside.next().is_none())?;
            let is_only_source = source.matches(['$', '`']).count() == 1
                && !source.contains('…')
                && ids.all(|it| it.chars().all(word::is_hole));
            search.words.first().filter(|it| *it == "pgrep" && is_only_source)?;
            search
        }
        _ => return None,
    };
    let (name, words) = search.words.split_first()?;
    let words = words.iter().map(String::as_str).filter(|it| !listed(SIGNALS, it));
    // The newest or oldest match is another process each time.
    let picks_one = |word: &str| match word.strip_prefix('-') {
        Some(long) if long.starts_with('-') => listed("-newest -oldest", long),
        short => short.is_some_and(|it| it.contains(['n', 'o'])),
    };
    if words.clone().any(picks_one) {
        return None;
    }
    let name = if name == "killall" { "killall" } else { "pkill" };
    Some(Vec::from_iter([name].into_iter().chain(words)).join(" "))
}

/// The one place that a command unmounts, with force or without.
pub(super) fn unmounted(run: &Run) -> Option<&str> {
    let words = Vec::from_iter(run.words.iter().map(String::as_str));
    match words.as_slice() {
        ["umount", place]
        | ["umount", "-f" | "-l", place]
        | ["diskutil", "unmount" | "umount", place]
        | ["diskutil", "unmount" | "umount", "force", place] => {
            // A device's name may stand for another disk by then.
            Some(*place)
                .filter(|it| it.starts_with('/') && !it.starts_with("/dev/") && !run.by_path)
        }
        _ => None,
    }
}
