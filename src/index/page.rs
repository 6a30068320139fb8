//! A project's page of the simple API, in JSON (PEP 691) or HTML (PEP 503).

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

pub const ACCEPTED_TYPES: &str = "application/vnd.pypi.simple.v1+json, \
                                  application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

/// A file as a page lists it.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub struct Link {
    pub filename: String,
    /// It may be relative to the page.
    pub url: String,
    #[serde(default)]
    pub hashes: BTreeMap<String, String>,
    pub requires_python: Option<String>,
    pub size: Option<u64>,
    pub upload_time: Option<String>,
    /// `true` or a reason.
    #[serde(default)]
    yanked: Value,
}

impl Link {
    pub fn beside_page(filename: String) -> Self {
        Self { url: filename.clone(), filename, ..Self::default() }
    }

    pub fn is_yanked(&self) -> bool {
        !matches!(self.yanked, Value::Null | Value::Bool(false))
    }
}

#[derive(Deserialize)]
struct JsonPage {
    files: Vec<Link>,
    #[serde(default)]
    meta: Value,
}

/// Mirrors mislabel their pages, so the text says which form it is.
pub fn parse(bytes: &[u8]) -> Result<Vec<Link>, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    match text.chars().next() {
        Some('{') => parse_json(text),
        Some('<') => parse_html(text),
        _ => Err("the page is neither JSON nor HTML".into()),
    }
}

fn parse_json(text: &str) -> Result<Vec<Link>, String> {
    let page: JsonPage = serde_json::from_str(text).map_err(|error| {
        format!(
            "the page is not JSON of the simple API (line {}, column {})",
            error.line(),
            error.column()
        )
    })?;
    match page.meta["api-version"].as_str() {
        Some(version) if !version.starts_with("1.") => {
            Err("the page is in a later version of the simple API than 1".into())
        }
        _ => Ok(page.files),
    }
}

fn parse_html(text: &str) -> Result<Vec<Link>, String> {
    let document = tl::parse(text, tl::ParserOptions::default())
        .map_err(|_| "the page is not valid HTML".to_owned())?;
    let tags = |name: &'static str| {
        let all = document.nodes().iter().filter_map(tl::Node::as_tag);
        all.filter(move |tag| tag.name().as_bytes().eq_ignore_ascii_case(name.as_bytes()))
    };
    // It would pass for a project with no files.
    if tags("form").next().is_some()
        && tags("input").any(|tag| attribute(tag, "type").as_deref() == Some("password"))
    {
        return Err("it answered with a login page".into());
    }
    let base = tags("base").find_map(|tag| url::Url::parse(&attribute(tag, "href")?).ok());
    let link = |tag: &tl::HTMLTag<'_>| {
        let href = attribute(tag, "href")?;
        let (address, fragment) = href.split_once('#').unwrap_or((&href, ""));
        let last = address.split('?').next()?.rsplit('/').next()?;
        let absolute = base.as_ref().and_then(|base| base.join(address).ok());
        Some(Link {
            filename: percent_decode_str(last).decode_utf8_lossy().into_owned(),
            url: absolute.map_or_else(|| address.to_owned(), String::from),
            hashes: fragment
                .split_once('=')
                .map(|(name, value)| (name.into(), value.into()))
                .into_iter()
                .collect(),
            requires_python: attribute(tag, "data-requires-python"),
            size: None,
            upload_time: attribute(tag, "data-upload-time"),
            yanked: attribute(tag, "data-yanked").is_some().into(),
        })
    };
    Ok(tags("a").filter_map(link).collect())
}

fn attribute(tag: &tl::HTMLTag<'_>, name: &str) -> Option<String> {
    let (_, value) = tag.attributes().iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(html_escape::decode_html_entities(&value.unwrap_or_default()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_same_links() {
        let html = r#"<!DOCTYPE html><html><body><!-- <a href="no.whl"> -->
            <A HREF="../f/a-1%2Bx.zip?k=1&amp;l=2#sha256=ab" data-requires-python="&gt;=3.9" data-yanked>x</A><br/>
            </body></html>"#;
        let json = r#"{"meta": {"api-version": "1.4"}, "files": [{"filename": "a-1+x.zip",
            "url": "../f/a-1%2Bx.zip?k=1&l=2", "hashes": {"sha256": "ab"}, "requires-python": ">=3.9",
            "yanked": true, "unknown": 1}]}"#;
        let links = parse(html.as_bytes()).unwrap();
        assert_eq!(links, parse(json.as_bytes()).unwrap());
        assert!(links.len() == 1 && links[0].is_yanked());
    }

    #[test]
    fn a_base_anchors_relative_links() {
        let links = parse(br#"<base href="https://f.test/x/"><a href="a-1.zip">a</a>"#).unwrap();
        assert_eq!(links[0].url, "https://f.test/x/a-1.zip");
    }

    #[test]
    fn refuses_what_is_no_project_page() {
        for (text, reason) in [
            ("", "neither"),
            (r#"{"files": ["#, "not JSON"),
            (r#"{"error": "denied"}"#, "not JSON"),
            (r#"{"files": [], "meta": {"api-version": "2.0"}}"#, "later version"),
            (r#"<form><input type="password"></form>"#, "login page"),
        ] {
            assert!(parse(text.as_bytes()).unwrap_err().contains(reason), "{text}");
        }
    }
}
