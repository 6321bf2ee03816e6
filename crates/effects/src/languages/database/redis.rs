//! Redis commands.

use super::{DatabaseTarget, Impact};
use crate::analysis::Analysis;
use crate::verbs::fits_any;

const READING: &str = "\
    get mget getrange getbit strlen exists type ttl pttl *expiretime keys scan* hscan* sscan* \
    zscan* randomkey dbsize info ping echo time lastsave role select auth hello quit exit monitor \
    dump object command help hget* hmget hkeys hvals hlen hexists hstrlen hrandfield lrange llen \
    lindex lpos smembers scard sismember smismember srandmember sinter sunion sdiff zrange \
    zrangeby* zrevrange* zrank zrevrank zscore zmscore zcard zcount zlexcount xrange xrevrange \
    xlen xread xinfo xpending pfcount bitcount bitpos geopos geodist geohash geosearch subscribe \
    psubscribe pubsub multi exec discard watch unwatch *_ro json.get json.mget json.type \
    json.objkeys ft.search ft.info ft._list ft.aggregate ts.get ts.range ts.info";
const WITH_SUBCOMMANDS: &str =
    "config client cluster memory slowlog latency acl script function module";
const READING_SUBCOMMANDS: &str = "\
    get list info id getname nodes slots shards keyslot myid usage stats doctor len latest history \
    whoami users cat exists help";
const DESTROYING: &str = "\
    flushall flushdb del delete unlink getdel swapdb hdel ltrim lrem srem zrem* xdel xtrim \
    json.del json.clear ft.dropindex migrate replicaof slaveof shutdown";

/// `arguments` matter for the commands that have subcommands or run a script.
pub(crate) fn impact_of(command: &str, arguments: &str) -> Impact {
    let (command, arguments) = (command.to_lowercase(), arguments.to_lowercase());
    let subcommand = arguments.split_whitespace().next().unwrap_or_default();
    let calls = || arguments.split("call(").skip(1).filter_map(|it| it.split(['\'', '"']).nth(1));
    match command.as_str() {
        "eval" if calls().any(|inner| fits_any(DESTROYING, inner)) => Impact::Destroys,
        name if fits_any(DESTROYING, name) => Impact::Destroys,
        name if fits_any(READING, name) => Impact::Reads,
        name if fits_any(WITH_SUBCOMMANDS, name) && fits_any(READING_SUBCOMMANDS, subcommand) => {
            Impact::Reads
        }
        _ => Impact::Changes,
    }
}

impl Analysis<'_> {
    /// Reads commands, one on each line.
    pub(crate) fn redis(&mut self, text: &str, database: &DatabaseTarget) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (command, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let command = command.trim_matches(['"', '\'']);
            self.use_database(database, impact_of(command, arguments), &format!("`{command}`"));
        }
    }
}
