//! The server behind `vetogate serve`.
//!
//! It shows requests and carries signatures. It holds no key, so it cannot approve anything.

mod app;
mod failure;
mod guards;
mod limits;
pub mod notify;
mod rate;
mod relay;
mod server;
mod site;
mod warning;
mod web;

pub use app::App;
pub use failure::Failure;
pub use rate::Rate;
pub use server::{Listeners, serve};
pub use site::{DEFAULT_LISTEN, InboxAddress, PublicUrl, listen_address};
pub use web::pairing;

/// Every route. The guards are put around all of them.
fn routes() -> axum::Router<App> {
    web::routes().merge(relay::routes())
}

/// Starts the work that goes on beside the routes. Each task ends on [`App::stopped`].
fn start_tasks(app: &App, tasks: &mut tokio::task::JoinSet<()>) {
    tasks.spawn(notify::run(app.clone()));
    tasks.spawn(relay::keep_sharing_pause(app.clone()));
}
