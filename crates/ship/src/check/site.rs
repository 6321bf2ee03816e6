//! What is known of a site before any page is read.

use vetogate_policy::Policy;

use super::anchors::Anchors;
use super::files::SiteFiles;
use super::matchers::Matchers;
use super::redirects::Redirects;
use super::site_url::SiteUrl;
use crate::private::Passages;

/// What all workers share.
pub(super) struct Site<'a> {
    pub policy: &'a Policy,
    pub private: &'a Passages,
    pub files: SiteFiles,
    pub url: SiteUrl,
    pub redirects: Redirects,
    pub anchors: Anchors,
    pub matchers: Matchers,
    pub outside_links: bool,
}
