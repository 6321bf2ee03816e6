//! Requests whose words decide whether they only ask for something.

use vetogate_text::listed;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::languages::graphql::is_query_request;
use crate::stream::Stream;
use crate::{OperationKind, word};

const BODY_OPTIONS: [&str; 5] = ["--data", "--data-raw", "--data-binary", "--json", "--post-data"];

/// Elasticsearch and OpenSearch take a query as the body of a POST to these.
const SEARCHES: &str = "_search _count _msearch _mget _field_caps _analyze";

fn is_search(address: &str) -> bool {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    // Under `_doc`, the last name is the id of a document that is written.
    path.rsplit_once('/')
        .is_some_and(|(index, last)| listed(SEARCHES, last) && !index.contains("/_"))
}

/// A POST by `curl` or `wget`, which only reads when it is a search, or its body is a GraphQL query
/// or such a JSON-RPC request.
pub(super) fn post(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let addresses = Vec::from_iter(args.operands().chain(args.values("--url")));
    let is_graphql = addresses.iter().all(|it| it.contains("/graphql"));
    let mut bodies = BODY_OPTIONS.iter().flat_map(|option| args.values(option)).peekable();
    let only_reads = addresses.iter().all(|it| is_search(it))
        || bodies.peek().is_some()
            && bodies.all(|body| {
                let text = if body == "@-" { process.stdin.words_text() } else { body.into() };
                (is_graphql && is_query_request(&text)) || analysis.is_rpc_read(&text, process)
            });
    for address in addresses {
        match (only_reads, is_graphql) {
            (true, _) => analysis.fetch_by_program(address, args, process),
            (false, true) => {
                let says = "may change something through a GraphQL API";
                analysis.send(OperationKind::Http, address, says);
            }
            _ => analysis.send(OperationKind::Http, address, "posts data to another host"),
        }
    }
    Stream::unknown()
}

/// `dig`, `ping` and their kin. Whoever serves a name's domain sees the whole name.
pub(super) fn lookup(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    for name in args.words.iter().filter(|it| it.contains('.') || !word::is_known(it)) {
        analysis.carries_to(name, &[]);
    }
    Stream::unknown()
}
