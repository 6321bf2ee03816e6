use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use vetogate_requests::remote::check_health;
use vetogate_requests::{Filing, Requests};
use vetogate_server::notify::Channels;
use vetogate_server::{DEFAULT_LISTEN, PublicUrl, listen_address};
use vetogate_setup::phone::progress::PhoneSetup;
use vetogate_setup::phone::service::ServiceManager;
use vetogate_setup::phone::tailscale::Tailscale;
use vetogate_sign::{Content, Form, Question, RequestBody, Signer};
use vetogate_sys::{Id, System};

use super::remote::project;
use crate::notify_flags::{ChannelFlags, Via};
use crate::setup::interview::can_ask;
use crate::terminal::{BOLD, Exit, paint};

const STARTING: Duration = Duration::from_secs(15);
/// Tailscale fetches its certificate during the first visit.
const FIRST_VISIT: Duration = Duration::from_secs(90);

/// Set up approval from a phone, step by step. Run it again to go on where it stopped
#[derive(clap::Args)]
pub struct Args {
    /// Ask nothing, and set up no notifications unless --notify names a service
    #[arg(long, short)]
    yes: bool,
    /// The HTTPS address of your own proxy, in place of Tailscale
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Where the inbox listens [default: 127.0.0.1:8386]
    #[arg(long, value_name = "ADDRESS", value_parser = listen_address)]
    listen: Option<SocketAddr>,
    /// Install no service: you keep `vetogate serve` running
    #[arg(long)]
    no_service: bool,
    /// The signer whose phone it is
    #[arg(long)]
    name: Option<String>,
    /// Pair a phone even if one is paired
    #[arg(long)]
    pair: bool,
    /// How to be notified
    #[arg(long, value_name = "SERVICE")]
    notify: Option<Via>,
    /// Do without notifications
    #[arg(long, conflicts_with = "notify")]
    no_notify: bool,
    #[command(flatten)]
    channel: ChannelFlags,
    /// How long to wait for the test approval
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    wait: u64,
    /// Stop and remove the service, and the Tailscale address
    #[arg(long, exclusive = true)]
    remove: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let mut progress = PhoneSetup::load(&system)?;
    progress.listen = args.listen.or(progress.listen);
    let listen = progress.listen.unwrap_or(DEFAULT_LISTEN);
    if args.remove {
        return remove(&system, &progress, listen);
    }
    project(&system)?;
    let asks = !args.yes && can_ask();
    progress.public_url = args.public_url.map(|url| url.to_string()).or(progress.public_url);
    progress.no_service |= args.no_service;
    progress.no_notifications |= args.no_notify;

    step(1, "Address")?;
    let url = address(&mut progress, listen, asks)?;
    progress.save(&system)?;
    outln!("The inbox is at {url}")?;

    step(2, "Service")?;
    service(&system, listen, &url, progress.no_service)?;
    check_health(&url, FIRST_VISIT).map_err(|why| {
        anyhow!("{url} does not lead to the inbox ({why}): have it proxy to http://{listen}")
    })?;
    outln!("It is running, and answers there.")?;

    step(3, "Pairing")?;
    let is_theirs = |signer: &Signer| {
        args.name.as_ref().is_none_or(|name| signer.name == *name)
            && signer.key.as_passkey().is_some_and(|key| key.origin() == url)
    };
    if args.pair || !project(&system)?.trust().signers.iter().any(is_theirs) {
        match pair(&system, &url, args.name.as_deref(), args.yes)? {
            Exit::Done => {}
            unfinished => return Ok(unfinished),
        }
    }
    outln!("A passkey is paired.")?;

    step(4, "Notifications")?;
    let is_open = !progress.no_notifications && Channels::load(&system)?.channels.is_empty();
    let via =
        if args.notify.is_none() && is_open && asks { choose_service()? } else { args.notify };
    if let Some(via) = via {
        args.channel.add(&system, via, args.yes)?;
    }
    progress.no_notifications |= asks && is_open && via.is_none();
    match Channels::load(&system)?.channels.len() {
        0 => outln!("There are none. `vetogate notify add` sets them up.")?,
        _ => outln!("They are set up.")?,
    }

    step(5, "Test")?;
    test(&system, &mut progress, &url, Duration::from_secs(args.wait))
}

fn step(number: u8, title: &str) -> Result<()> {
    Ok(outln!("\n{}", paint(BOLD, format!("{number}/5 {title}")))?)
}

fn address(progress: &mut PhoneSetup, listen: SocketAddr, asks: bool) -> Result<String> {
    if let Some(url) = &progress.public_url {
        return Ok(url.clone());
    }
    if let Some(tailscale) = Tailscale::find(listen) {
        let url: PublicUrl = tailscale.serve()?.parse().map_err(anyhow::Error::msg)?;
        return Ok(url.to_string());
    }
    let missing = "a passkey needs an HTTPS address, and Tailscale is not installed";
    ensure!(asks, "{missing}: install it here and on the phone, or give --public-url");
    outln!("Here {missing}. Install it and run this again, or use a proxy of your own.")?;
    let url: PublicUrl =
        cliclack::input(format!("The address that leads to {listen}")).interact()?;
    Ok(progress.public_url.insert(url.to_string()).clone())
}

fn service(system: &System, listen: SocketAddr, url: &str, by_hand: bool) -> Result<()> {
    let health = || check_health(&format!("http://{listen}"), STARTING);
    let program = std::env::current_exe()?.display().to_string();
    let command = [&program, "serve", "--listen", &listen.to_string(), "--public-url", url];
    let command = command.map(str::to_owned);
    let manager =
        if by_hand { Err(anyhow!("you chose --no-service")) } else { ServiceManager::find() };
    let manager = match manager {
        Ok(manager) => manager,
        Err(_) if health().is_ok() => return Ok(()),
        Err(why) => bail!(
            "no service manager runs the inbox ({why:#}). Keep this running, then go on with \
             `vetogate phone`:\n  {}",
            shlex::try_join(command.iter().map(String::as_str))?
        ),
    };
    manager.install(system, &command, health().is_ok())?;
    let start = Instant::now();
    while let Err(why) = health() {
        let log = manager.where_it_logs(system);
        ensure!(start.elapsed() < STARTING, "the service does not answer ({why}): see {log}");
        std::thread::sleep(Duration::from_millis(100));
    }
    outln!("{} starts it at each login.", manager.file(system).display())?;
    Ok(())
}

fn pair(system: &System, url: &str, name: Option<&str>, yes: bool) -> Result<Exit> {
    super::pair::pair(system, &Requests::new(system), url, name, yes)
}

fn choose_service() -> Result<Option<Via>> {
    let choice = cliclack::select("How should you hear that a request waits?")
        .item(Some(Via::Ntfy), "ntfy", "a push to the phone, with no account")
        .item(Some(Via::Email), "E-mail", "")
        .item(Some(Via::Slack), "Slack", "")
        .item(Some(Via::Webhook), "A webhook", "")
        .item(None, "Not at all", "")
        .interact();
    Ok(choice?)
}

/// The test request is a question, because answering one approves nothing.
fn test(system: &System, progress: &mut PhoneSetup, url: &str, wait: Duration) -> Result<Exit> {
    let id = *progress.test.get_or_insert(Id::random()?);
    progress.save(system)?;
    let prompt = "Did this reach your phone?".to_owned();
    let questions =
        vec![Question { name: "works".into(), prompt, form: Form::Confirm }].try_into()?;
    let (project, content) = (project(system)?, Content::Questions { id, questions });
    let shown = RequestBody::new(
        &project.name,
        "vetogate phone",
        "tests approval from your phone",
        content,
    );
    let filing = Filing::of(system.clone(), project);
    let number = filing.requests.file(&shown)?;
    outln!("Answer request {number} on the phone: {url}/requests/{number}")?;
    let Some((verified, _)) = filing.wait(number, &shown, wait)?.decided else {
        outln!("No answer yet. Run `vetogate phone` to go on waiting.")?;
        return Ok(Exit::Waiting);
    };
    progress.test = None;
    progress.save(system)?;
    verified.answers_to(&shown).context("the test was turned down")?;
    outln!("The signature is good. Run `vetogate away` when you leave, and asks go to the phone.")?;
    Ok(Exit::Done)
}

fn remove(system: &System, progress: &PhoneSetup, listen: SocketAddr) -> Result<Exit> {
    if let Ok(manager) = ServiceManager::find() {
        manager.remove(system)?;
    }
    if let Some(tailscale) = Tailscale::find(listen).filter(|_| progress.public_url.is_none()) {
        tailscale.stop_serving()?;
    }
    PhoneSetup::default().save(system)?;
    outln!("The service is gone. The passkey stays a signer until `vetogate signer remove`.")?;
    Ok(Exit::Done)
}
