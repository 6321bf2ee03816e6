//! A POST by `curl` to a GraphQL endpoint, which only reads when its body is a query.

use crate::OperationKind;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::languages::graphql::is_query_request;
use crate::stream::Stream;

pub(super) fn graphql_post(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let options = ["--data", "--data-raw", "--data-binary", "--json"];
    let only_reads = options.iter().flat_map(|option| args.values(option)).all(is_query_request);
    for address in args.operands().chain(args.values("--url")) {
        if only_reads {
            analysis.fetch(address);
        } else {
            analysis.send(
                OperationKind::Http,
                address,
                "may change something through a GraphQL API",
            );
        }
    }
    Stream::unknown()
}
