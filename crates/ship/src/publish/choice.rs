//! What `vetogate ship` was asked to ship, and where to.

use std::path::Path;

use vetogate_policy::sections::ship::ShipTarget;
use vetogate_requests::Filing;
use vetogate_sys::POLICY_FILE;

use super::error::{PublishError, Result};
use crate::release::{ReleaseItem, Shipping, ship_section};

pub struct ShipChoice<'a> {
    pub item: ReleaseItem,
    /// `None` for something that is posted by hand.
    pub target: Option<&'a ShipTarget>,
}

impl<'a> ShipChoice<'a> {
    /// `first` is a target's name or a path. A [`PublishError::Usage`] says how to ask properly.
    pub fn of(filing: &'a Filing, first: Option<&str>, path: Option<&Path>) -> Result<Self> {
        let usage = |advice| Err(PublishError::Usage(advice));
        let targets: Vec<_> = filing.project.policy.ship_targets().collect();
        let named = |name: &str| targets.iter().copied().find(|target| target.name == name);
        let built: Vec<_> = targets.iter().copied().filter(|it| it.artifact.is_some()).collect();
        let target = match (first, first.and_then(named), &built[..]) {
            (_, Some(target), _) | (None, _, &[target]) => target,
            (Some(word), None, _) if path.is_none() && Path::new(word).exists() => {
                let item = Shipping(filing).item_at(Path::new(word))?;
                let mut own = built.iter().filter(|it| it.artifact.as_ref() == Some(&item.name));
                return match (own.next().copied(), own.next()) {
                    (target, None) => Ok(Self { item, target }),
                    _ => usage(format!("say where it goes. {}", ways(filing)?)),
                };
            }
            (Some(word), None, _) => {
                let ways = ways(filing)?;
                return usage(format!("there is no site, list or file called `{word}`. {ways}"));
            }
            (None, ..) => return usage(format!("say what to ship. {}", ways(filing)?)),
        };
        let (name, target) = (&target.name, Some(target));
        match (target.and_then(|it| it.artifact.as_ref()), path) {
            (Some(artifact), None) => Ok(Self { item: Shipping(filing).item(artifact)?, target }),
            (None, Some(path)) => Ok(Self { item: Shipping(filing).item_at(path)?, target }),
            (None, None) => usage(format!("name the file too: `vetogate ship {name} FILE`")),
            (Some(artifact), Some(_)) => {
                usage(format!("{name} always ships {artifact}: run `vetogate ship {name}`"))
            }
        }
    }
}

/// What can be shipped, and what it would take to ship a site that the policy does not know.
fn ways(filing: &Filing) -> Result<String> {
    let (root, policy) = (filing.root()?, &filing.project.policy);
    let mut text = "You can run:".to_owned();
    for target in policy.ship_targets() {
        let file = if target.artifact.is_some() { "" } else { " FILE" };
        text += &format!("\n  vetogate ship {}{file}", target.name);
    }
    text += "\n  vetogate ship FILE    (to post it by hand)\n";
    let written = std::fs::read_to_string(root.join(POLICY_FILE)).unwrap_or_default();
    let is_new = policy.ship_targets().all(|it| it.artifact.is_none());
    if let Some(section) = ship_section(root).filter(|_| is_new && !written.contains("[ship.site]"))
    {
        text +=
            &format!("To ship the site here, add this at the end of vetogate.toml:\n\n{section}\n");
    }
    Ok(text + "A new [ship] section in vetogate.toml counts once you run `vetogate policy accept`.")
}
