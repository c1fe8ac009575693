//! A memo as one Markdown document.

use memos_mcp_tools::{Error, support::is_unset};
use serde::Serialize;
use serde_saphyr::FlowSeq;

use crate::{
    api::{Memo, State, Visibility},
    client::seconds,
    guards::Field,
};

/// What a document has of the fields that a write can overwrite.
pub(super) const FIELDS: [Field; 4] =
    [Field::Content, Field::Visibility, Field::State, Field::Pinned];

#[derive(Serialize)]
struct FrontMatter<'a> {
    name: &'a str,
    creator: &'a str,
    visibility: &'a Option<Visibility>,
    state: &'a Option<State>,
    pinned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<FlowSeq<&'a [String]>>,
    create_time: i64,
    update_time: i64,
    #[serde(skip_serializing_if = "is_unset")]
    parent: &'a str,
}

pub(super) fn of(memo: &Memo) -> Result<String, Error> {
    let front_matter = serde_saphyr::to_string(&FrontMatter {
        name: &memo.name,
        creator: &memo.creator,
        visibility: &memo.visibility,
        state: &memo.state,
        pinned: memo.pinned,
        tags: (!memo.tags.is_empty()).then_some(FlowSeq(&memo.tags)),
        create_time: seconds(&memo.create_time),
        update_time: seconds(&memo.update_time),
        parent: &memo.parent,
    });
    let front_matter = front_matter.map_err(|error| Error::other(error.to_string()))?;
    Ok(format!("---\n{front_matter}---\n\n{}", memo.content))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn tags_that_yaml_would_misread_stay_text() {
        let tags = [
            "2027",
            "no",
            "null",
            "~",
            "&a",
            "-",
            "1e3",
            "0x1f",
            "a|b",
            "it's",
            "<<",
            "=",
            "2027-01-02",
            "`a",
            "---",
        ];
        let memo = Memo {
            tags: tags.map(str::to_owned).into(),
            content: "---\nx".to_owned(),
            ..Default::default()
        };
        let document = of(&memo).unwrap();
        let (front_matter, content) =
            document.strip_prefix("---\n").unwrap().split_once("\n---\n\n").unwrap();
        assert_eq!(
            serde_saphyr::from_str::<Value>(front_matter).unwrap()["tags"],
            Value::from(&tags[..])
        );
        assert_eq!(content, "---\nx");
    }
}
