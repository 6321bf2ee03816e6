//! Lists, pipelines and subshells.

mod assignments;
mod builtins;
mod conditions;
mod control;
mod folders;
mod redirects;
mod simple;

pub use builtins::is_builtin;

use super::syntax::{Chain, Command, CommandKind, Connector, List, Pipeline};
use super::world::{Flow, Io, Status, World, merged, split, without_unlikely};
use super::{Place, Shell};
use crate::stream::Stream;

impl Shell<'_, '_> {
    pub(super) fn list(&mut self, list: &List, mut worlds: Vec<World>, io: &Io) -> Vec<World> {
        for chain in list {
            if self.analysis.has_given_up() {
                break;
            }
            worlds = if chain.background {
                self.each(worlds, |shell, world| {
                    shell.in_subshell(world, io, |shell, world| shell.chain(chain, vec![world], io))
                })
            } else {
                self.chain(chain, worlds, io)
            };
        }
        worlds
    }

    /// Takes a step in each world that is still running.
    fn each(
        &mut self,
        worlds: Vec<World>,
        mut step: impl FnMut(&mut Self, World) -> Vec<World>,
    ) -> Vec<World> {
        let mut after = Vec::new();
        let may_skip = worlds.iter().filter(|world| world.flow != Flow::Exited).count() > 1;
        for world in worlds {
            if world.is_running() && self.analysis.spend(1) {
                after.extend(
                    self.maybe(may_skip, |it| step(it, World { unlikely: false, ..world })),
                );
            } else {
                after.push(world);
            }
        }
        merged(after)
    }

    /// Reads something that, if `may_skip`, the script can go past without running.
    fn maybe<T>(&mut self, may_skip: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        if !may_skip {
            return read(self);
        }
        self.analysis.planned.begin_branch();
        let result = read(self);
        self.analysis.planned.end_branch();
        result
    }

    fn chain(&mut self, chain: &Chain, worlds: Vec<World>, io: &Io) -> Vec<World> {
        let is_condition = usize::from(!chain.rest.is_empty() || chain.first.negated);
        self.place.conditions += is_condition;
        let mut worlds = self.each(worlds, |shell, world| shell.pipeline(&chain.first, world, io));
        // In `a && b && c`, whenever `c` runs `b` has run.
        for links in chain.rest.chunk_by(|one, next| one.0 == next.0) {
            let is_sure =
                |world: &World| matches!(world.status, Status::Success | Status::LikelySuccess);
            let may_skip = !matches!((links, worlds.as_slice()), ([(Connector::And, _)], [only]) if is_sure(only));
            worlds = self.maybe(may_skip, |shell| {
                links.iter().fold(worlds, |worlds, link| shell.link(link, worlds, io))
            });
        }
        if self.place.conditions == 0 && chain.first.can_trigger_errexit() {
            let ends = |world: &&mut World| {
                world.errexit && world.is_running() && world.status == Status::Failure
            };
            worlds.iter_mut().filter(ends).for_each(|world| world.flow = Flow::Exited);
        }
        self.place.conditions -= is_condition;
        without_unlikely(worlds)
    }

    fn link(&mut self, link: &(Connector, Pipeline), worlds: Vec<World>, io: &Io) -> Vec<World> {
        let (succeeded, failed) = split(worlds);
        let (going_on, skipping) = match link.0 {
            Connector::And => (succeeded, failed),
            Connector::Or => (failed, succeeded),
        };
        let only_if_unlikely = going_on.iter().all(|world| world.unlikely);
        let mut worlds = self.each(going_on, |shell, world| shell.pipeline(&link.1, world, io));
        // In `$(mktemp -d || mktemp -d -t x)`, the fallback's output is not what counts.
        if only_if_unlikely && let Some(likely) = skipping.first() {
            worlds.iter_mut().for_each(|world| world.output = likely.output.clone());
        }
        worlds.extend(skipping);
        merged(worlds)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, world: World, io: &Io) -> Vec<World> {
        let mut worlds = match pipeline.commands.split_last() {
            None => vec![world],
            Some((only, [])) => self.command(only, world, io),
            Some((last, earlier)) => {
                let mut stdin = io.stdin.clone();
                for command in earlier {
                    let io = Io { stdin, captured: true };
                    stdin =
                        self.subshell(&world, &io, |it, world| it.command(command, world, &io)).1;
                }
                let io = Io { stdin, captured: io.captured };
                let worlds = self.in_subshell(world, &io, |it, world| it.command(last, world, &io));
                // With `pipefail` any stage can fail the whole.
                worlds.into_iter().map(|world| world.with_status(Status::Either)).collect()
            }
        };
        if pipeline.negated {
            worlds.iter_mut().for_each(|world| world.status = world.status.negated());
        }
        worlds
    }

    fn command(&mut self, command: &Command, world: World, io: &Io) -> Vec<World> {
        let mut origin = self.analysis.next_command(world.cwd.clone());
        if self.place.in_call {
            origin.span = command.span.clone();
        }
        if matches!(command.kind, CommandKind::Simple(_)) {
            origin.via.push(command.label.clone());
        }
        let loops = self.place.loops + usize::from(command.kind.is_loop());
        let place = Place { loops, ..self.place };
        let worlds = self.analysis.at(origin, |analysis| {
            analysis.deeper(|analysis| {
                let mut shell = Shell { analysis, place };
                match &command.kind {
                    CommandKind::Simple(simple) => shell.simple(simple, command, world, io),
                    compound => shell.redirected(command, world, io, |shell, world, io| {
                        shell.maybe(compound.is_loop(), |it| it.compound(compound, world, io))
                    }),
                }
            })
        });
        worlds.unwrap_or_default()
    }

    /// Runs something in a copy of the shell, then that copy's traps. Gives its status and output.
    pub(super) fn subshell(
        &mut self,
        world: &World,
        io: &Io,
        run: impl FnOnce(&mut Self, World) -> Vec<World>,
    ) -> (Status, Stream) {
        let start = World { traps: Vec::new(), output: Stream::Inherited, ..world.clone() };
        let mut ends = Vec::new();
        for mut world in run(self, start) {
            ends.push((world.status, world.output.clone()));
            for trap in std::mem::take(&mut world.traps) {
                self.eval(&trap, World { flow: Flow::Running, ..world.clone() }, io);
            }
        }
        let status = ends.iter().map(|(status, _)| *status).reduce(Status::or);
        let output = ends.iter().fold(Stream::Inherited, |output, (_, other)| output.or(other));
        (status.unwrap_or(Status::Either), output.followed_by(Stream::empty()))
    }

    /// The same, for a subshell whose output goes where that of its parent does.
    fn in_subshell(
        &mut self,
        mut world: World,
        io: &Io,
        run: impl FnOnce(&mut Self, World) -> Vec<World>,
    ) -> Vec<World> {
        let (status, output) = self.subshell(&world, io, run);
        if io.captured {
            world.output = std::mem::take(&mut world.output).followed_by(output);
        }
        vec![world.with_status(status)]
    }

    /// Runs text in this shell, as `eval`, `source` and traps do.
    fn eval(&mut self, text: &str, world: World, io: &Io) -> Vec<World> {
        let Some(list) = self.parsed(text) else { return vec![world.with_status(Status::Either)] };
        let world = if list.is_empty() { world.with_status(Status::Success) } else { world };
        let in_call = std::mem::replace(&mut self.place.in_call, false);
        let worlds = self.list(&list, vec![world], io);
        self.place.in_call = in_call;
        worlds
    }
}
