//! Reading requests: one, the waiting ones, or a page of history.

use jiff::Timestamp;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Row};
use vetogate_sign::{Kind, RequestState, Signed, Statement};

use crate::{Error, Queue, Request, Result, columns};

const MOST_WORDS: usize = 32;

#[derive(Debug, Default)]
pub struct Listing {
    pub requests: Vec<Request>,
    /// Requests whose rows are damaged. They do not hide the others; `get` says what is wrong.
    pub unreadable: Vec<u64>,
    /// Set `Search::before` to this for the next page of history.
    pub next: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Search {
    pub project: Option<String>,
    pub session: Option<String>,
    pub kind: Option<Kind>,
    /// Each word must occur, in any letter case, in what was shown, an outcome, a reason or a
    /// signer's name.
    pub words: String,
    pub before: Option<u64>,
    pub limit: u16,
}

impl Default for Search {
    fn default() -> Self {
        let words = String::new();
        Self { project: None, session: None, kind: None, words, before: None, limit: 50 }
    }
}

impl Queue {
    pub async fn get(&self, number: u64) -> Result<Request> {
        one(&mut *self.pool.acquire().await?, number, self.clock.now()).await
    }

    /// The undecided requests of one project or of all, oldest first.
    pub async fn waiting(&self, project: Option<&str>) -> Result<Listing> {
        let chosen = "SELECT number FROM waiting WHERE expires > $1 AND ($2 = '' OR $2 =
                      (SELECT project FROM requests WHERE requests.number = waiting.number))";
        let rows = select(chosen)
            .bind(self.clock.now().as_millisecond())
            .bind(columns::text(project.unwrap_or_default()));
        let mut listing = listing(&rows.fetch_all(&self.pool).await?, self.clock.now())?;
        listing.requests.retain(|request| request.state == RequestState::Waiting);
        Ok(listing)
    }

    /// A page of requests in any state, newest first.
    pub async fn history(&self, search: &Search) -> Result<Listing> {
        let (conditions, values) = search.conditions()?;
        let chosen = format!(
            "SELECT number FROM requests WHERE number < $1 {conditions}
             ORDER BY number DESC LIMIT $2"
        );
        let before = columns::number(search.before.unwrap_or(u64::MAX));
        let rows = select(&chosen).bind(before).bind(i64::from(search.limit));
        let rows = values.into_iter().fold(rows, Query::bind).fetch_all(&self.pool).await?;
        let mut page = listing(&rows, self.clock.now())?;
        page.requests.reverse();
        if page.requests.len() + page.unreadable.len() == usize::from(search.limit) {
            page.next = rows.first().map(number_of).transpose()?;
        }
        Ok(page)
    }
}

impl Search {
    /// SQL with placeholders from `$3` on, and their values.
    fn conditions(&self) -> Result<(String, Vec<String>)> {
        let (mut sql, mut values) = (String::new(), Vec::new());
        let kind = self.kind.map(|kind| kind.to_string());
        let exact = [("project", &self.project), ("session", &self.session), ("kind", &kind)];
        for (column, value) in exact {
            if let Some(value) = value {
                sql += &format!(" AND {column} = ${}", values.len() + 3);
                values.push(columns::text(value));
            }
        }
        let words = columns::searchable(&self.words);
        if words.split_whitespace().count() > MOST_WORDS {
            return Err(Error::LongSearch(MOST_WORDS));
        }
        for word in words.split_whitespace() {
            let like = format!("LIKE ${} ESCAPE '!'", values.len() + 3);
            sql += &format!(
                " AND (words {like} OR EXISTS (SELECT 1 FROM signatures
                  WHERE signatures.number = requests.number AND signatures.words {like}))"
            );
            let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
            values.push(format!("%{literal}%"));
        }
        Ok((sql, values))
    }
}

pub(crate) async fn one(
    connection: &mut AnyConnection,
    number: u64,
    now: Timestamp,
) -> Result<Request> {
    let rows = select("$1").bind(columns::number(number)).fetch_all(connection).await?;
    let first = rows.first().ok_or(Error::NotFound(number))?;
    assemble(first, &rows, now).map_err(|why| Error::Unreadable { number, why: why.to_string() })
}

/// A row for each signature of each chosen request. A single query gives a consistent snapshot.
pub(crate) fn select(chosen: &str) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(format!(
        "SELECT r.number, r.filed, r.expires, r.shown, w.awaited_until, s.signer, s.signature, t.text,
            u.number AS submitted
         FROM requests r
         LEFT JOIN submissions u ON u.number = r.number
         LEFT JOIN waiting w ON w.number = r.number
         LEFT JOIN signatures s ON s.number = r.number
         LEFT JOIN statements t ON t.digest = s.statement
         WHERE r.number IN ({chosen})
         ORDER BY r.number, s.position"
    )))
}

fn number_of(row: &AnyRow) -> sqlx::Result<u64> {
    row.try_get("number").map(i64::cast_unsigned)
}

/// The requests in `rows`. Fails if any is damaged, since that one might be a no.
pub(crate) fn whole(rows: &[AnyRow], now: Timestamp) -> Result<Vec<Request>> {
    let Listing { requests, unreadable, .. } = listing(rows, now)?;
    let damaged =
        |number: &u64| Error::Unreadable { number: *number, why: "it is damaged".to_owned() };
    unreadable.first().map(damaged).map_or(Ok(requests), Err)
}

fn listing(rows: &[AnyRow], now: Timestamp) -> Result<Listing> {
    let mut listing = Listing::default();
    for rows in rows.chunk_by(|a, b| number_of(a).ok() == number_of(b).ok()) {
        let Some(first) = rows.first() else { continue };
        match assemble(first, rows, now) {
            Ok(request) => listing.requests.push(request),
            Err(_) => listing.unreadable.push(number_of(first)?),
        }
    }
    Ok(listing)
}

fn assemble(
    first: &AnyRow,
    rows: &[AnyRow],
    now: Timestamp,
) -> Result<Request, Box<dyn std::error::Error>> {
    let mut request = Request {
        number: number_of(first)?,
        shown: serde_json::from_str(first.try_get("shown")?)?,
        filed: Timestamp::from_millisecond(first.try_get("filed")?)?,
        expires: Timestamp::from_millisecond(first.try_get("expires")?)?,
        state: RequestState::Waiting,
        awaited: first.try_get::<Option<i64>, _>("awaited_until")? > Some(now.as_millisecond()),
        came_by_token: first.try_get::<Option<i64>, _>("submitted")?.is_some(),
        pending: Vec::new(),
        decided: None,
        revoked: None,
    };
    for row in rows {
        let Some(signer) = row.try_get::<Option<&str>, _>("signer")? else { continue };
        let signed = Signed {
            statement: Statement::try_from(row.try_get::<String, _>("text")?)?,
            signature: serde_json::from_str(row.try_get("signature")?)?,
        };
        let claim = signed.statement.claims().iter().find(|it| it.request == Some(request.number));
        request.apply(claim.ok_or("its statement is about other requests")?, &signed, signer)?;
    }
    if request.state == RequestState::Waiting && request.expires <= now {
        (request.state, request.awaited) = (RequestState::Expired, false);
    }
    Ok(request)
}
