//! What single words of commands and method names mean.

use vetogate_text::listed;

use super::{ALSO_NOUNS, CHANGING, READING};

const DESTROYING: &str = "\
    delete del rm rmi rmdir rb remove destroy purge wipe erase drop truncate terminate undefine \
    uninstall unregister deregister revoke prune expunge nuke teardown rollback restore reset clear \
    flush forget obliterate shred decommission deprovision discard evict ban kick trash empty \
    reinstall reimage unpublish undeploy yank deactivate cancel revert overwrite annihilate \
    unenroll offboard retire replant unshare fresh anonymize zap clobber abandon dismantle destruct \
    eradicate zeroize unprovision unlist retract takedown deprecate reinit reinitialize rmr rmtree \
    untrust disenroll unadopt expel";
const OPERATING: &str = "flash burn reflash poweroff reboot shutdown recover disarm unlock sideload ota halt powercycle \
    powerdown failover switchover stepdown unprotect takeoff hibernate";
const SENDING: &str = "\
    send upload push post submit share broadcast reply tweet toot invite deliver pub produce mail \
    email sms dm announce notify respond resend comment put streaming msg \
    fax dial transmit retweet reblog blast expose";
const PUBLISHING: &str = "publish deploy redeploy release promote distribute ship cutover rollout";
const SPENDING: &str = "\
    buy sell pay transfer withdraw order swap mint stake unstake refund charge rent purchase \
    provision payout deposit trade bid donate capture spend delegate undelegate redelegate unbond \
    redeem fund topup borrow lend repay liquidate inscribe invest reimburse disburse remit sweep";

/// Harmful verbs that are as often the thing acted on: `release list`, `order show`.
const HARMFUL_NOUNS: &str = "\
    post release deploy upload share order transfer swap stake push mail email sms dm reply tweet \
    toot restore rollback trash invite flash refund charge payout deposit trade bid mint pub comment \
    ban broadcast purchase capture ota streaming fax blast ship rollout \
    failover delegate fund spend";
/// These are harmful only as the verb of a thing that lives elsewhere: `payments capture`.
const TOO_COMMON: &str =
    "sweep capture mail email sms dm comment put produce swap order respond blast ship";

const MORE_READING: &str = "\
    ps du df id ids dump export pull print monitor balance report doctor man inquire display \
    identify probe detect dryrun simulate quote price prices ticker whois current usage readall detail examine \
    locate enumerate";
/// Reading verbs that also name a group of commands: `logs delete`.
const READING_GROUPS: &str = "\
    log logs history status list query scan view watch check report monitor export docs filter \
    download balance price prices top stats preview tree";
/// After one of these come the names of files, tests and parts of a project.
const BUILDING: &str = "\
    build compile test tests format fmt generate gen g scaffold serve render convert typecheck \
    bench clean make transpile bundle pack prebuild codegen setup hook hooks";
const MORE_CHANGING: &str = "\
    vacuum new up down launch resize rebuild recreate power turn toggle open free unset spawn train tune \
    finetune rotate renew complete done assign mv cp expire block unblock suspend reindex load seed \
    write allocate program switch gc trim on off sign cleanup ack acknowledge silence mute snooze escalate \
    resolve grow shrink extend repair rebalance reassign demote join leave enroll adopt bind unbind \
    mount unmount seal unseal rekey reload backfill replay resync reconcile converge configure \
    abort hold freeze quarantine isolate allow deny finish compact encrypt follow unfollow boost \
    vote claim reserve scram fence mod unban init";

/// Nobody does these to a file of a project.
pub(crate) const ADMINISTERING: &str = "\
    approve reject grant scale drain cordon suspend demote escalate acknowledge silence quarantine \
    rebalance reassign seal unseal rekey enroll vote fence authorize";

/// Things that are rented, or that other people use, and so are not files of the project.
const RESOURCES: &str = "\
    pod instance server vm machine droplet linode node cluster gpu endpoint volume disk bucket \
    database db branch domain dns zone record certificate firewall network balancer ip deployment \
    user member account customer subscriber contact org organization team role key token secret \
    password permission invoice order payment payout subscription refund charge transfer price \
    product coupon wallet channel transaction tx position campaign broadcast message post page \
    comment issue ticket incident alert monitor flag event calendar meeting reminder note card \
    sheet spreadsheet document album photo playlist library repo repository release webhook \
    collection index table topic queue stream dataset pool snapshot backup job finetune tuning \
    device light lock switch cover alarm chassis site tunnel partition firmware entity entry \
    status mailbox label media tweet service vault artifact streaming trashbin tenant realm policy acl group peer \
    vpn lease lun jail guest host runner fleet replica shard keyspace namespace subnet vpc gateway \
    cert credential license lead deal booking reservation shipment room mail email printer \
    validator contract proposal pipeline schedule dashboard efuse eeprom nvram bootloader";

/// To clean or format one of these is to empty it.
pub(super) const STORES: &str = "\
    db database volume disk partition bucket queue topic backup backups namenode sdcard storage";

/// Things that a tool makes again by itself.
const DISPOSABLE: &str = "\
    cache caches cached tmp temp cookies cookie output outputs deps dependency dependencies plugin \
    plugins venv kernelspec breakpoint breakpoints logcat keyevent config route view optimize log \
    assets compiled unused imports duplicates background bg whitespace listener listeners \
    handler handlers column columns na";

/// Stems so long that whatever is joined to one is its object: `eraseall`, `userdelete`.
const LONG_STEMS: &str = "delete destroy erase purge wipe remove upload publish unregister terminate uninstall cancel restore";
/// What else may be joined to a short verb: `sendtoaddress`, `flushall`.
const JOINED_OBJECTS: &str = "all many raw coins mail sms range file files dir folder";
const INFLECTIONS: &str = "d ed s es r er rs ers ing able ion ions ment ments";

/// What a word says will happen that cannot be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Harm {
    Destroys,
    Operates,
    Sends,
    Publishes,
    Spends,
}

impl Harm {
    /// The rest of a sentence that starts with "It".
    pub fn says(self) -> &'static str {
        match self {
            Self::Destroys => "destroys something",
            Self::Operates => "operates a device",
            Self::Sends => "sends something",
            Self::Publishes => "publishes or deploys",
            Self::Spends => "spends or moves money",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    Reads,
    Builds,
    /// It matters only if what it changes is not the project.
    Changes,
    Harms(Harm),
    Other,
}

const HARMS: [(&str, Harm); 5] = [
    (DESTROYING, Harm::Destroys),
    (SENDING, Harm::Sends),
    (PUBLISHING, Harm::Publishes),
    (SPENDING, Harm::Spends),
    (OPERATING, Harm::Operates),
];

pub(super) fn sense_of(word: &str) -> Sense {
    match HARMS.iter().find(|(verbs, _)| listed(verbs, word)) {
        Some(_) if listed(TOO_COMMON, word) => Sense::Changes,
        Some((_, harm)) => Sense::Harms(*harm),
        None if listed(READING, word) || listed(MORE_READING, word) => Sense::Reads,
        None if listed(BUILDING, word) => Sense::Builds,
        None if listed(CHANGING, word) || listed(MORE_CHANGING, word) => Sense::Changes,
        None => Sense::Other,
    }
}

/// Whether a verb may be the name of a group, so that a later verb is the real one.
pub(super) fn may_be_group(word: &str) -> bool {
    [
        HARMFUL_NOUNS,
        READING_GROUPS,
        ALSO_NOUNS,
        "build bundle setup program exec import migrate power",
        "silence mount vote claim hold backfill replay quarantine repair rebalance scale drain sweep",
    ]
    .iter()
    .any(|list| listed(list, word))
}

pub(super) fn is_resource(word: &str) -> bool {
    let word = word.strip_prefix("all").unwrap_or(word);
    let singulars = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")];
    singulars.into_iter().flatten().any(|it| listed(RESOURCES, it))
        || matches!(word, "entries" | "entities" | "indices" | "repositories")
}

pub(super) fn is_disposable(word: &str) -> bool {
    listed(DISPOSABLE, word)
}

/// A word that ends in what it shows, such as `dominfo`. An `allowlist` is a thing.
fn split_reading(word: &str) -> Option<[&str; 2]> {
    let mut endings = ["list", "info", "stats", "status"].into_iter();
    let (verb, object) = endings.find_map(|verb| Some((verb, word.strip_suffix(verb)?)))?;
    let is_thing =
        sense_of(object) != Sense::Other || listed("black white wish wait mailing", object);
    (!is_thing).then_some([verb, object])
}

/// The verb that ends the name of a small tool, as in `qdel` and `memcflush`.
pub(crate) fn harm_at_end(name: &str) -> Option<Harm> {
    let is_short = name.len() <= 4 && !["arm", "erm", "orm"].iter().any(|it| name.ends_with(it));
    let endings: &[&str] = if is_short { &["rm", "del"] } else { &["flush", "garbage"] };
    endings.iter().any(|it| name.ends_with(it)).then_some(Harm::Destroys)
}

/// The verb and the object in a word that runs them together, such as `createvm`.
pub(super) fn split_compound(word: &str) -> Option<[&str; 2]> {
    if word.len() < 6 || sense_of(word) != Sense::Other || is_resource(word) {
        return None;
    }
    if let Some(parts) = split_reading(word) {
        return Some(parts);
    }
    let by_stem = LONG_STEMS.split_ascii_whitespace().find_map(|stem| {
        let after = word.strip_prefix(stem).filter(|rest| !listed(INFLECTIONS, rest));
        let before = word.strip_suffix(stem).filter(|rest| *rest != "un");
        // A program that is named `…uploader` is run for nothing else.
        let before = before.or(word.strip_suffix("uploader").filter(|_| stem == "upload"));
        Some([stem, after.or(before)?])
    });
    by_stem.or_else(|| {
        let mut halves = (2..=6).filter_map(|place| word.split_at_checked(place));
        let (verb, object) = halves.find(|(verb, object)| match sense_of(verb) {
            Sense::Other => false,
            Sense::Reads => listed("get list show dump read", verb),
            _ if *verb == "rm" => true,
            _ if *verb == "set" => object.len() > 6,
            _ if *verb == "send" => !listed(INFLECTIONS, object) && *object != "grid",
            _ => is_resource(object) || listed(JOINED_OBJECTS, object),
        })?;
        Some([verb, object])
    })
}
