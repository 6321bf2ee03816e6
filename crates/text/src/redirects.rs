//! Following HTTP redirects one at a time, so that the caller sees each address before it is
//! requested. The caller makes the requests.

use url::Url;

/// What one request led to.
pub enum Hop<T> {
    Done(T),
    /// The `Location` header, which may be relative.
    Redirect(String),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RedirectError {
    #[error("it redirects more than {0} times")]
    TooMany(usize),
    #[error("it redirects to an address that is not valid: {0}")]
    Invalid(#[from] url::ParseError),
}

/// Calls `request` for `url`, and then for each of up to `limit` redirects.
pub fn follow<T, E: From<RedirectError>>(
    mut url: Url,
    limit: usize,
    mut request: impl FnMut(&Url) -> Result<Hop<T>, E>,
) -> Result<T, E> {
    for _ in 0..=limit {
        match request(&url)? {
            Hop::Done(answer) => return Ok(answer),
            Hop::Redirect(location) => url = url.join(&location).map_err(RedirectError::from)?,
        }
    }
    Err(RedirectError::TooMany(limit).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a server that answers with these locations in turn leaves the client.
    fn end_of(locations: &[&str], limit: usize) -> Result<String, RedirectError> {
        let mut locations = locations.iter();
        follow(Url::parse("https://a.example/one/two")?, limit, |url| {
            let next = locations.next().map(|it| Hop::Redirect((*it).to_owned()));
            Ok(next.unwrap_or(Hop::Done(url.to_string())))
        })
    }

    #[test]
    fn each_location_is_relative_to_the_last_address() {
        assert_eq!(end_of(&["//b.example/x/y", "z"], 2).as_deref(), Ok("https://b.example/x/z"));
    }

    #[test]
    fn one_redirect_too_many_or_a_bad_address_is_an_error() {
        assert_eq!(end_of(&["a", "b", "c"], 2), Err(RedirectError::TooMany(2)));
        assert!(matches!(end_of(&["https://["], 2), Err(RedirectError::Invalid(_))));
    }
}
