//! GitHub's REST API, read-only.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;
use vetogate_http::{Agent, HeaderMap};
use vetogate_sys::Clock;
use vetogate_sys::child::Run;
use vetogate_text::redirects::{self, Hop};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BODY_BYTES: u64 = 64 << 20;
/// GitHub lists at most 3,000 files of a pull request, which is 30 pages.
const MAX_PAGES: usize = 100;
const MAX_REDIRECTS: usize = 3;
const JSON: &str = "application/vnd.github+json";
const RAW: &str = "application/vnd.github.raw+json";

/// GitHub may ban a client that asks again before this time.
#[derive(Debug, Clone, Copy)]
pub struct RateLimited(pub Timestamp);

impl std::fmt::Display for RateLimited {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "GitHub's rate limit is used up until {:.0}", self.0)
    }
}

impl std::error::Error for RateLimited {}

pub struct RestClient {
    api: Url,
    token: String,
    agent: Agent,
}

struct ResponsePage {
    body: Vec<u8>,
    next: Option<Url>,
}

impl RestClient {
    pub fn new(api: &str) -> Result<Self> {
        let api: Url = api.parse().context("`github.api` is not an address")?;
        ensure!(
            vetogate_http::is_private(&api),
            "`github.api` must use https, since it gets a token"
        );
        let token =
            token(&api).context("there is no token: set GH_TOKEN, or run `gh auth login`")?;
        Ok(Self { agent: vetogate_http::agent(&api, TIMEOUT), api, token })
    }

    /// `None` if there is no such thing, or the token may not see it.
    pub fn get<T: DeserializeOwned>(&self, path: &str, query: &Query<'_>) -> Result<Option<T>> {
        self.page(self.url(path, query), JSON)?.map(|page| parse(&page.body)).transpose()
    }

    pub fn raw(&self, path: &str, query: &Query<'_>) -> Result<Option<Vec<u8>>> {
        Ok(self.page(self.url(path, query), RAW)?.map(|page| page.body))
    }

    /// Every page of a list.
    pub fn list<T: DeserializeOwned>(&self, path: &str, query: &Query<'_>) -> Result<Vec<T>> {
        let mut url = self.url(path, &[query, &[("per_page", "100")]].concat());
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = self.page(url, JSON)?;
            let page = page.with_context(|| format!("GitHub shows this token no {path}"))?;
            items.extend(parse::<Vec<T>>(&page.body)?);
            let Some(next) = page.next else { return Ok(items) };
            url = next;
        }
        bail!("GitHub lists more than {MAX_PAGES} pages of {path}")
    }

    fn url(&self, path: &str, query: &Query<'_>) -> Url {
        let mut url = self.api.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    fn page(&self, url: Url, accept: &str) -> Result<Option<ResponsePage>> {
        redirects::follow(url, MAX_REDIRECTS, |url| {
            ensure!(url.origin() == self.api.origin(), "GitHub's answer leads to another host");
            let request = self.agent.get(url.as_str()).header("Accept", accept);
            let request = request.header("X-GitHub-Api-Version", "2022-11-28");
            let request = request.header("Authorization", format!("Bearer {}", self.token));
            let (head, mut body) = request.call().context("cannot reach GitHub")?.into_parts();
            let body = body.with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
            match (head.status.as_u16(), header(&head.headers, "location")) {
                (200, _) => {
                    Ok(Hop::Done(Some(ResponsePage { body, next: next_page(&head.headers) })))
                }
                // 409 is a repository without commits.
                (404 | 409, _) => Ok(Hop::Done(None)),
                // A repository that was renamed.
                (301 | 302 | 307, Some(moved)) => Ok(Hop::Redirect(moved.to_owned())),
                (status, _) => Err(refusal(status, &head.headers, &body)),
            }
        })
    }
}

type Query<'a> = [(&'a str, &'a str)];

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).context("GitHub's answer cannot be read")
}

/// Where the `gh` program looks, in its order.
fn token(api: &Url) -> Option<String> {
    let from_gh = || {
        let host = api.host_str()?.trim_start_matches("api.");
        let mut gh = Command::new("gh");
        gh.args(["auth", "token", "--hostname", host]);
        let output = Run::new(&mut gh, Duration::from_secs(10)).output().ok()?;
        output.succeeded().then(|| output.text())
    };
    let set = ["GH_TOKEN", "GITHUB_TOKEN"].into_iter().flat_map(std::env::var);
    let all = set.chain(std::iter::once_with(from_gh).flatten());
    all.map(|token| token.trim().to_owned()).find(|token| !token.is_empty())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn next_page(headers: &HeaderMap) -> Option<Url> {
    let mut links = header(headers, "link")?.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, relation)| relation.contains("rel=\"next\""))?.0.parse().ok()
}

fn refusal(status: u16, headers: &HeaderMap, body: &[u8]) -> anyhow::Error {
    #[derive(Default, Deserialize)]
    struct Said {
        message: String,
    }
    let Said { message } = serde_json::from_slice(body).unwrap_or_default();
    let number = |name| header(headers, name)?.parse::<i64>().ok();
    let after = |seconds| Clock::real().now().checked_add(SignedDuration::from_secs(seconds)).ok();
    let is_spent = number("x-ratelimit-remaining") == Some(0);
    let reset = number("x-ratelimit-reset").filter(|_| is_spent);
    let is_secondary = status == 429 || message.contains("rate limit");
    let until = (number("retry-after").and_then(after))
        .or_else(|| Timestamp::from_second(reset?).ok())
        .or_else(|| after(60).filter(|_| is_secondary));
    match until {
        Some(until) if matches!(status, 403 | 429) => RateLimited(until).into(),
        _ => anyhow::anyhow!("GitHub answers {status}: {message}"),
    }
}
