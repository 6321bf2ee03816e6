//! What `vetogate ship` was asked to ship, and where to.

use std::path::Path;

use anyhow::Result;
use vetogate_policy::sections::ship::Target;
use vetogate_ship::release::Item;

use crate::filing::Filing;

pub struct Choice<'a> {
    pub item: Item,
    /// `None` for something that is posted by hand.
    pub target: Option<&'a Target>,
}

impl<'a> Choice<'a> {
    /// The inner error says how to ask properly.
    pub fn of(
        filing: &'a Filing,
        first: Option<&str>,
        path: Option<&Path>,
    ) -> Result<Result<Self, String>> {
        let targets: Vec<_> = filing.charter.policy.ship_targets().collect();
        let named = |name: &str| targets.iter().copied().find(|target| target.name == name);
        let built: Vec<_> = targets.iter().copied().filter(|it| it.artifact.is_some()).collect();
        let target = match (first, first.and_then(named), &built[..]) {
            (_, Some(target), _) | (None, _, &[target]) => target,
            (Some(word), None, _) if path.is_none() && Path::new(word).exists() => {
                let item = filing.item_at(Path::new(word))?;
                let mut own = built.iter().filter(|it| it.artifact.as_ref() == Some(&item.name));
                return Ok(match (own.next().copied(), own.next()) {
                    (target, None) => Ok(Self { item, target }),
                    _ => Err(format!("say where it goes. {}", ways(&targets))),
                });
            }
            (Some(word), None, _) => {
                let ways = ways(&targets);
                return Ok(Err(format!("there is no site, list or file called `{word}`. {ways}")));
            }
            (None, ..) => return Ok(Err(format!("say what to ship. {}", ways(&targets)))),
        };
        let (name, target) = (&target.name, Some(target));
        Ok(match (target.and_then(|it| it.artifact.as_ref()), path) {
            (Some(artifact), None) => Ok(Self { item: filing.item(artifact)?, target }),
            (None, Some(path)) => Ok(Self { item: filing.item_at(path)?, target }),
            (None, None) => Err(format!("name the file too: `vetogate ship {name} FILE`")),
            (Some(artifact), Some(_)) => {
                Err(format!("{name} always ships {artifact}: run `vetogate ship {name}`"))
            }
        })
    }
}

fn ways(targets: &[&Target]) -> String {
    let lines = targets.iter().map(|target| {
        let file = if target.artifact.is_some() { "" } else { " FILE" };
        format!("\n  vetogate ship {}{file}", target.name)
    });
    format!(
        "You can run:{}\n  vetogate ship FILE    (to post it by hand)\n\
         A new [ship] section in vetogate.toml counts once you run `vetogate policy accept`.",
        lines.collect::<String>()
    )
}
