//! Every check of a built site. A new one is a row here, the code that reports it, and a pair of
//! fixtures.

use serde::{Deserialize, Serialize};

macro_rules! checks {
    ($($variant:ident $name:literal, $demand:literal, $remedy:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "SiteCheck"))]
        pub enum Check {
            $(#[doc = $demand] #[serde(rename = $name)] $variant,)*
        }

        impl Check {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What is true of a site that passes.
            pub fn demand(self) -> &'static str {
                match self { $(Self::$variant => $demand,)* }
            }

            pub fn remedy(self) -> &'static str {
                match self { $(Self::$variant => $remedy,)* }
            }
        }
    };
}

checks! {
    HomePage "home-page", "The folder has an index.html.",
        "Build the site, and name the folder that the build fills.";
    EmptyPage "empty-page", "No page is an empty file.",
        "Build the site again, or delete the page.";
    Link "link", "Each link within the site leads to a page or a file.",
        "Correct the link, or add the page.";
    Anchor "anchor", "The part of a link after # names a place on its page.",
        "Correct the part after #, or give the heading that id.";
    LetterCase "letter-case", "Addresses have the same capitals as the files that they name.",
        "Write the address as the file is named: most servers tell capitals from small letters.";
    Redirect "redirect", "A page that forwards its visitors sends them to a real page.",
        "Forward to a page that exists.";
    Image "image", "Each image exists.",
        "Add the image, or correct its address.";
    Srcset "srcset", "Each image in a srcset exists.",
        "Add that size of the image, or take it out of the srcset.";
    Script "script", "Each script exists.",
        "Add the script, or correct its address.";
    Style "style", "Each style sheet exists, imported ones too.",
        "Add the style sheet, or correct its address.";
    Font "font", "Each font that a browser would load exists.",
        "Add the font, or correct its address.";
    CssUrl "css-url", "Each other url() in a style exists.",
        "Add the file, or correct the address, which starts from the style sheet's own folder.";
    Media "media", "Each video, sound, subtitle track and embedded page exists.",
        "Add the file, or correct its address.";
    Icon "icon", "Each icon and app manifest that a page names exists.",
        "Add the file, or remove the line that names it.";
    MixedContent "mixed-content", "A site on https loads no script, style or frame over http.",
        "Start the address with https://, or browsers will block it.";
    OutsideLink "outside-link", "Each link to another site answers. Runs only when asked for.",
        "Correct the link, or remove it.";
    Feed "feed", "Each RSS, Atom and JSON feed can be read, and each that a page names exists.",
        "Correct the feed's template, and build again.";
    FeedLink "feed-link", "Each entry and attachment in a feed points at a real page or file.",
        "Build again, so that the feed matches the pages.";
    Sitemap "sitemap", "Each sitemap can be read.",
        "Correct the sitemap's template, and build again.";
    SitemapLink "sitemap-link", "Each address in a sitemap is a real page of this site.",
        "Build again with the site's real address, so that the sitemap matches the pages.";
    Robots "robots", "The sitemap that robots.txt names exists.",
        "Correct the Sitemap line, or remove it.";
    StructuredData "structured-data", "Data for search engines (JSON-LD) is valid JSON.",
        "Correct the data. A quotation mark in a title is the usual cause.";
    Title "title", "Each page has a title.",
        "Give the page a title: it is what tabs and search results show.";
    Description "description", "Each page has a description.",
        "Give the page a one-sentence description: search results show it.";
    Canonical "canonical", "A page names at most one canonical address, and that is a real page.",
        "Point the canonical link at the page's real address.";
    SocialCard "social-card", "The image and address for link previews exist, the image in full form.",
        "Give the full address, from https:// on, of a file that exists.";
    AltText "alt-text", "Each image has alt text, which is empty for decoration.",
        "Say in alt=\"…\" what the image shows, or write alt=\"\" if it only decorates.";
    Draft "draft", "No page is marked as a draft.",
        "Finish the page and remove the mark, or build without drafts.";
    Placeholder "placeholder", "No placeholder or merge conflict is left outside code samples.",
        "Put the real words in its place.";
    Localhost "localhost", "No address works only on your own computer or network.",
        "Use the public address. If the build wrote it, build for publishing, not for preview.";
    BlockedClaim "blocked-claim", "Nothing that the ledger blocks appears.",
        "Take the claim out, and build again.";
    Secret "secret", "No file holds a token, a private key or a password in an address.",
        "Take it out. If it was ever published, replace it with a new one.";
    SecretFile "secret-file", "No file is of a kind that holds secrets, such as .env.",
        "Keep the file out of the folders that the build copies.";
    PrivateFile "private-file", "No file is from a private zone, or holds a passage of one.",
        "Keep private notes out of the site, and put the passage in new words.";
    StrayFile "stray-file", "No repository, backup, database dump or editor's file is included.",
        "Delete it from the site, and from the folder that the build copies it from.";
    Symlink "symlink", "Everything is a readable file, a folder, or a link to one within the site.",
        "Put a copy of the file in its place.";
    PageSize "page-size", "Each page is within its size budget.",
        "Split the page, or raise `page` under [check.budget].";
    ImageSize "image-size", "Each image is within its size budget.",
        "Scale the image down, or raise `image` under [check.budget].";
    CodeSize "code-size", "Each script and style sheet is within its size budget.",
        "Minify or split it, or raise `code` under [check.budget].";
    FileSize "file-size", "Each other file is within its size budget.",
        "Host the file elsewhere, or raise `file` under [check.budget].";
    Command "command", "Each of the project's own commands succeeds.",
        "Put right what the command reports.";
}
