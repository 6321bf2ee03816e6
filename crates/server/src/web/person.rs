//! Who is signed in, and what they may decide.

use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use vetogate_authority::MACHINE;
use vetogate_queue::{Error, Request};
use vetogate_sign::{Passkey, RequestBody, Signer, Trust};
use vetogate_sys::System;

use super::roster::{Roster, RosterProject};
use super::session::{passkey_of, signed_out};
use crate::{App, Failure};

/// The roster is read for each request, so removing a signer ends their sessions.
pub struct Person {
    pub name: String,
    pub system: System,
    passkey: Passkey,
    roster: Roster,
}

impl FromRequestParts<App> for Person {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Failure> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = header.and_then(|value| value.strip_prefix("Passkey ")).unwrap_or_default();
        let peer = parts.extensions.get::<IpAddr>().ok_or_else(|| Failure::internal("no peer"))?;
        Self::holding(app, passkey_of(app, token, *peer).await?).await
    }
}

impl Person {
    async fn holding(app: &App, passkey: Passkey) -> Result<Self, Failure> {
        let roster = Roster::load(app).await?;
        let signer = roster.signers().find(|signer| signer.key.as_passkey() == Some(&passkey));
        let name = signer.ok_or_else(|| signed_out("this passkey is no longer a signer"))?;
        Ok(Self { name: name.name.clone(), system: app.system.clone(), passkey, roster })
    }

    /// Checks the person against the signers again, as after a long poll.
    pub async fn again(self, app: &App) -> Result<Self, Failure> {
        Self::holding(app, self.passkey).await
    }

    fn entries<'a>(&self, trust: &'a Trust) -> impl Iterator<Item = &'a Signer> {
        trust.signers.iter().filter(|signer| signer.key.as_passkey() == Some(&self.passkey))
    }

    /// Whether they are a signer on the server's own machine. Only those may switch away and pause,
    /// which act on its agents.
    pub fn is_local(&self) -> bool {
        self.projects().any(|project| project.trust.project == MACHINE)
    }

    pub fn projects(&self) -> impl Iterator<Item = &RosterProject> {
        self.roster.0.iter().filter(|project| self.entries(&project.trust).next().is_some())
    }

    /// The request's project and this person's name in it, if they may decide it.
    pub fn role(&self, shown: &RequestBody) -> Option<(&RosterProject, &str)> {
        let project = self.roster.0.iter().find(|it| it.trust.project == shown.project)?;
        let kind = shown.content.kind();
        let suits = |it: &&Signer| it.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind));
        Some((project, &self.entries(&project.trust).find(suits)?.name))
    }

    /// Fails with "not found" for a request that they may not decide.
    pub async fn request(&self, app: &App, number: u64) -> Result<Request, Failure> {
        let request = app.queue.get(number).await?;
        self.role(&request.shown).ok_or(Error::NotFound(number))?;
        Ok(request)
    }
}
