//! The questions that set up a notification channel. A flag answers its question.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use url::Url;
use vetogate_server::notify::{Channels, Message, NotifyChannel, Service};
use vetogate_sys::{Id, System};
use vetogate_text::escape;

use crate::setup::interview::can_ask;
use crate::terminal::read_secret;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Via {
    Ntfy,
    Email,
    Slack,
    Webhook,
}

#[derive(clap::Args)]
pub struct ChannelFlags {
    /// The ntfy topic, the webhook, or the mail server as smtps://HOST or smtp://HOST
    #[arg(long, value_name = "URL")]
    address: Option<String>,
    /// What to call the channel [default: the service, and the signer if there is one]
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Notify only of the requests that this signer may decide
    #[arg(long = "for", value_name = "SIGNER")]
    signer: Option<String>,
    /// The e-mail address to write to
    #[arg(long, value_name = "ADDRESS")]
    to: Option<String>,
    /// The e-mail address to write from [default: that of --to]
    #[arg(long, value_name = "ADDRESS")]
    from: Option<String>,
    /// The user to log in as. The password is asked for, or read from standard input
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Send a bearer token, which is asked for, or read from standard input
    #[arg(long, conflicts_with = "user")]
    token: bool,
}

impl ChannelFlags {
    /// Asks what the flags leave open, sends a test, and keeps the channel only if that went out.
    pub fn add(self, system: &System, via: Via, yes: bool) -> Result<()> {
        let channel = self.channel(via, !yes && can_ask())?;
        channel.check()?;
        let mut stored = Channels::load(system)?;
        stored.channels.retain(|other| other.id() != channel.id());
        ensure!(
            stored.channels.iter().all(|other| other.name != channel.name),
            "another channel is named {:?}: remove it, or choose a name with --channel",
            channel.name
        );
        channel.send(&Message::test()).context("the test message failed, so nothing was saved")?;
        let news =
            format!("Sent a test by {}, and saved it as {}.", channel.destination(), channel.name);
        stored.channels.push(channel);
        stored.save(system)?;
        Ok(outln!("{}", escape(&news))?)
    }

    fn channel(self, via: Via, asks: bool) -> Result<NotifyChannel> {
        let guided = asks && self.address.is_none();
        let address = match self.address {
            Some(address) => address,
            None if asks => ask_address(via)?,
            None => bail!("give the address with --address"),
        };
        let address = Url::parse(address.trim()).context("the address is not a URL")?;
        let mut user = self.user;
        let service = match via {
            Via::Ntfy => Service::Ntfy,
            Via::Slack => Service::Slack,
            Via::Webhook => Service::Webhook,
            Via::Email => {
                let to: String = match self.to {
                    Some(to) => to,
                    None if asks => cliclack::input("Your e-mail address").interact()?,
                    None => bail!("give the e-mail address with --to"),
                };
                if guided && user.is_none() {
                    let mut question =
                        cliclack::input("User at the mail server, if any").required(false);
                    user = Some(question.interact::<String>()?).filter(|it| !it.is_empty());
                }
                Service::Email { from: self.from.unwrap_or_else(|| to.clone()), to }
            }
        };
        let secret = user.as_ref().map(|_| "Password").or(self.token.then_some("Token"));
        let name = self.channel.unwrap_or_else(|| {
            let service = via.to_possible_value().map(|it| it.get_name().to_owned());
            service.into_iter().chain(self.signer.clone()).collect::<Vec<_>>().join("-")
        });
        let secret = secret.map(read_secret).transpose()?;
        Ok(NotifyChannel { name, signer: self.signer, service, address, user, secret })
    }
}

fn ask_address(via: Via) -> Result<String> {
    let question = |text, example| cliclack::input(text).placeholder(example).interact();
    Ok(match via {
        Via::Ntfy => {
            // Whoever knows a topic can read it, so the one on offer cannot be guessed.
            let topic = format!("https://ntfy.sh/vetogate-{}", Id::random()?);
            let text = "Subscribe to this topic in the ntfy app, or give one of your own";
            cliclack::input(text).default_input(&topic).interact()?
        }
        Via::Email => question("Your mail server", "smtps://mail.example.com")?,
        Via::Slack => question("The incoming webhook", "https://hooks.slack.com/services/…")?,
        Via::Webhook => question("The address to post to", "https://example.com/hook")?,
    })
}
