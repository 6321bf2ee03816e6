//! A template as the answer to a request.

use askama::Template;
use axum::response::Html;

use crate::Failure;

pub type Page = Result<Html<String>, Failure>;

pub fn render(template: &impl Template) -> Page {
    template.render().map(Html).map_err(Failure::internal)
}
