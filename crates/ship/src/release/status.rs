//! What has become of requests. It is here because a draft or release is compared with its files.

use vetogate_authority::items::ReleaseRequest;
use vetogate_authority::{DecisionStatus, ProjectPolicy, RequestStatus};
use vetogate_queue::Request;
use vetogate_requests::Requests;
use vetogate_sign::RequestState;

use super::ReleaseItem;

/// One for each request. A decision that cannot be checked is void.
pub fn statuses(requests: &Requests, listed: &[Request]) -> Vec<DecisionStatus> {
    let system = requests.system();
    let narrowed = |request: &Request, status| {
        let name = ReleaseRequest(&request.shown).item().filter(|_| !request.came_by_token)?;
        // A kill holds whatever the item comes to hold.
        (request.state != RequestState::Killed).then_some(())?;
        let clones = ProjectPolicy::clones(system, &request.shown.project).ok()?;
        let item = ReleaseItem::open(system, &request.shown.project, name).ok()?;
        let mut all: Vec<_> = clones
            .iter()
            .filter_map(|it| Some(item.narrow(status, &request.shown, it.root.as_ref()?)))
            .collect();
        // It is enough that it fits in one clone.
        all.sort_by_key(|it| *it == status);
        all.pop()
    };
    let status = |(request, found): (&Request, vetogate_requests::Result<RequestStatus>)| {
        let status = found.map_or(DecisionStatus::Void, |it| it.status);
        narrowed(request, status).unwrap_or(status)
    };
    listed.iter().zip(requests.statuses(listed)).map(status).collect()
}
