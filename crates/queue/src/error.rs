//! What can go wrong, in words that say what to do.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no request {0}")]
    NotFound(u64),
    #[error("request {0} has already been decided")]
    AlreadyDecided(u64),
    #[error("request {0} has expired; it must be asked again")]
    Expired(u64),
    #[error("request {0} is not what the signer was shown")]
    NotAsShown(u64),
    #[error("request {0} has no such decision to revoke")]
    NothingToRevoke(u64),
    #[error("each decision in a statement for the queue must name a request of its own")]
    Unnumbered,
    #[error("request {number} cannot be read: {why}")]
    Unreadable { number: u64, why: String },
    #[error("search for at most {0} words")]
    LongSearch(usize),
    #[error("the request cannot be filed: {0}")]
    Invalid(String),
    #[error("this token already has {0} requests waiting")]
    TooManyWaiting(i64),
    #[error("there is already a token named {0:?}; revoke it, or choose another name")]
    TokenExists(String),
    #[error("no token in force is named {0:?}")]
    NoToken(String),
    #[error("the queue's database is damaged ({0}); move it aside to start an empty queue")]
    Corrupt(String),
    #[error(
        "the queue's database cannot be written ({0}); a person has to see that its disk has free space and is not read-only"
    )]
    Disk(String),
    #[error("another program keeps the queue's database locked; try again when it has finished")]
    Locked,
    #[error("the queue's database has version {0}, which is newer than this Vetogate; upgrade it")]
    Newer(i64),
    #[error("the queue's database does not answer")]
    Unreachable,
    #[error("the queue's database cannot be opened: {0}")]
    Open(String),
    #[error("the queue's database failed: {0}")]
    Database(String),
}

/// SQLite's primary result codes.
const BUSY: u8 = 5;
const LOCKED: u8 = 6;
const READ_ONLY: u8 = 8;
const INPUT_OUTPUT: u8 = 10;
const CORRUPT: u8 = 11;
const FULL: u8 = 13;
const NOT_A_DATABASE: u8 = 26;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let failure = match &error {
            sqlx::Error::Database(failure) => failure,
            sqlx::Error::PoolTimedOut => return Self::Unreachable,
            _ => return Self::Database(error.to_string()),
        };
        let (code, message) = (failure.code().unwrap_or_default(), failure.message().to_owned());
        let is_sqlite = failure.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some();
        let primary = code.parse::<u32>().ok().filter(|_| is_sqlite).map(|extended| extended as u8);
        match (primary, code.as_ref()) {
            (Some(BUSY | LOCKED), _) | (_, "55P03") => Self::Locked,
            (Some(CORRUPT | NOT_A_DATABASE), _) | (_, "XX001" | "XX002") => Self::Corrupt(message),
            (Some(READ_ONLY | INPUT_OUTPUT | FULL), _) | (_, "53100") => Self::Disk(message),
            _ => Self::Database(message),
        }
    }
}
