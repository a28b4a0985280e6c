//! Where a Gist is. Addresses are rebuilt from checked parts, so none can pass for an option.

use anyhow::{Context, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Hex digits, in lower case.
    pub id: String,
    /// `gist.github.com`, or an Enterprise Server's `HOST/gist`.
    site: String,
}

impl Address {
    /// Reads an id, or the URL of a Gist's page, file, revision or repository.
    pub fn parse(text: &str) -> Result<Self> {
        Self::find(text.trim().trim_matches(['<', '>'])).with_context(|| {
            format!("{text:?} names no Gist; give a URL such as https://gist.github.com/USER/ID")
        })
    }

    fn find(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        if is_id(&text) {
            return Some(Self { id: text, site: "gist.github.com".into() });
        }
        let rest = match text.split_once("://") {
            Some(("https" | "http" | "ssh", rest)) => rest.to_owned(),
            Some(_) => return None,
            None if text.starts_with("git@") => text.replacen(':', "/", 1),
            None => text,
        };
        let (authority, path) = rest.split(['#', '?']).next()?.split_once('/')?;
        let host = match authority.rsplit('@').next()? {
            "gist.githubusercontent.com" => "gist.github.com",
            host => host,
        };
        let is_host = host.starts_with(|c: char| c.is_ascii_alphanumeric())
            && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:".contains(c));
        let (site, path) = match path.strip_prefix("gist/") {
            _ if host.starts_with("gist.") => (host.to_owned(), path),
            Some(path) => (format!("{host}/gist"), path),
            None => return None,
        };
        // The owner's name comes first, if at all, and may look like an id.
        let parts = path.split('/').take(2).map(|part| part.trim_end_matches(".git"));
        let id = parts.filter(|part| is_id(part)).last()?;
        is_host.then(|| Self { id: id.to_owned(), site })
    }

    pub fn page(&self) -> String {
        format!("https://{}/{}", self.site, self.id)
    }

    pub fn remote(&self) -> String {
        format!("{}.git", self.page())
    }

    /// The host as `gh` names it.
    pub fn host(&self) -> &str {
        let site = &self.site;
        site.strip_suffix("/gist").or(site.strip_prefix("gist.")).unwrap_or(site)
    }
}

/// A shorter id would turn up in honest text, and a longer one is a revision.
fn is_id(text: &str) -> bool {
    (12..=32).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "5f1c0de2a9b84e7d93c6a1b2c3d4e5f6";

    #[test]
    fn every_spelling_gives_the_https_remote() {
        for text in [
            "ID",
            " https://gist.github.com/ann/ID/ ",
            "https://gist.github.com/ID.git",
            "gist.github.com/deadbeefdeadbeef/ID#file-00-index-md",
            "https://gist.github.com/ID/3b18e512dba79e4c8300dd08aeb37f8e728b8dad",
            "https://gist.githubusercontent.com/ann/ID/raw/00-index.md",
            "https://ann:word@gist.github.com/ann/ID/revisions",
            "git@gist.github.com:ID.git",
        ] {
            let address = Address::parse(&text.replace("ID", ID)).unwrap();
            assert_eq!(address.remote(), format!("https://gist.github.com/{ID}.git"));
            assert_eq!(address.host(), "github.com");
        }
        let enterprise = Address::parse(&format!("https://git.example/gist/ann/{ID}")).unwrap();
        assert_eq!(enterprise.remote(), format!("https://git.example/gist/{ID}.git"));
        assert_eq!(enterprise.host(), "git.example");
    }

    #[test]
    fn other_text_is_no_address() {
        for text in ["", "-x/gist/ID", "../gist/ID", "ftp://gist.example/ID", "github.com/ann/ID"] {
            assert!(Address::parse(&text.replace("ID", ID)).is_err(), "{text}");
        }
    }
}
