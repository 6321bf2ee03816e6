//! Guesses from the words in its name whether a tool, method or function reads or changes things.

pub(crate) mod phrase;
pub(crate) mod vocabulary;

use vetogate_text::listed;

use crate::word;

const READING: &str = "\
    get list read search find fetch query describe show view inspect lookup look retrieve count \
    check status info stat stats browse explain preview diff compare analyze analyse validate \
    verify lint summarize summarise grep glob ls cat head tail top scan ping health whoami exists \
    is has can watch wait poll peek log logs history tree blame estimate calculate discover \
    explore select download extract scrape crawl research paginate filter help version docs \
    suggest hget hgetall mget lrange smembers zrange";

const CHANGING: &str = "\
    create add insert put post write set update edit modify patch replace upsert delete del remove \
    rm drop destroy purge truncate wipe erase clear flush prune reset revert restore rollback move \
    rename copy upload import send reply forward publish unpublish deploy redeploy release promote \
    push merge rebase commit close reopen approve reject dismiss assign unassign invite ban kick \
    grant revoke enable disable start stop restart reboot kill terminate cancel pause resume \
    suspend scale apply install uninstall upgrade execute exec run invoke trigger dispatch rerun \
    retry submit pay charge refund transfer capture void finalize buy sell place book schedule \
    subscribe unsubscribe archive unarchive trash mark attach detach associate disassociate \
    register deregister rotate share unshare fork sync migrate save append change manage \
    transition respond accept confirm lock unlock link unlink tag untag comment react pin drain \
    cordon evict provision authorize deactivate activate withdraw overwrite";

/// Changing verbs that are as often the thing read: `get_commit`, `list_release_assets`.
const ALSO_NOUNS: &str = "\
    post set update patch release commit merge deploy run trigger charge refund transfer capture \
    place book schedule archive trash fork sync change transition lock link tag comment pin copy \
    import upload invite grant share reply push scale install dispatch start pay ban restore";

const JOINERS: &str = "and or then";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Reads,
    Changes,
    /// The name has no verb that we know.
    Missing,
}

/// Whether a list of patterns, separated by white space, has one that fits.
pub(crate) fn fits_any(list: &str, name: &str) -> bool {
    listed(list, name)
        || list.contains('*') && list.split_ascii_whitespace().any(|it| word::fits(it, name))
}

/// The words of a name in snake, kebab or camel case, in lower case.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_acronym =
            previous.is_uppercase() && characters.peek().is_some_and(|next| next.is_lowercase());
        if character.is_uppercase() && (!previous.is_uppercase() || ends_acronym) {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub(crate) fn verb_of(name: &str) -> Verb {
    let words = words_of(name);
    let reading = words.iter().position(|word| fits_any(READING, word));
    let ends_reading = words.last().is_some_and(|last| fits_any("get list read view show", last));
    let is_joined = words.iter().any(|word| fits_any(JOINERS, word));
    let changes = words.iter().enumerate().any(|(place, word)| {
        let is_object = ends_reading && place > 0 || reading.is_some_and(|verb| verb < place);
        let is_topic = ends_reading && !fits_any("post set update patch share copy import", word);
        let is_noun = !is_joined && (is_object || is_topic) && fits_any(ALSO_NOUNS, word);
        // Tools made from a web API carry its method, and a search is often a POST.
        let is_method =
            word == "post" && words.last().is_some_and(|it| fits_any("search query", it));
        fits_any(CHANGING, word) && !is_noun && !is_method
    });
    match reading {
        _ if changes => Verb::Changes,
        Some(_) => Verb::Reads,
        None => Verb::Missing,
    }
}
