//! A Source's `encoding`: one for all its files, or one for each that needs it.

use indexmap::IndexMap;
use rowloom_plan::{Action, Fix, Notice};
use serde::{Deserialize, Serialize};
use serde_json::json;

const UTF_8: (&str, &str) = ("utf-8", "UTF-8");
const USUAL: [(&str, &str); 7] = [
    UTF_8,
    ("windows-1252", "Western European (Windows)"),
    ("windows-1250", "Central European (Windows)"),
    ("utf-16le", "UTF-16"),
    ("macintosh", "Western (Mac)"),
    ("shift_jis", "Japanese"),
    ("gb18030", "Chinese"),
];

#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged, expecting = r#"expected an encoding, or one for each file, as in {{"jan.csv": "windows-1252"}}"#)]
pub(crate) enum Encoding {
    ForAll(String),
    ByFile(IndexMap<String, String>),
}

impl Default for Encoding {
    fn default() -> Self {
        Self::ForAll(String::new())
    }
}

impl Encoding {
    pub fn schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let usual = USUAL.map(|(value, label)| json!({"value": value, "label": label}));
        schemars::json_schema!({"type": ["string", "object"], "additionalProperties": {"type": "string"}, "x-suggestions": usual})
    }

    /// By the name or pattern of the files.
    pub fn by_file(&self) -> IndexMap<String, String> {
        let mut by_file = match self {
            Self::ForAll(label) => [("*".into(), label.clone())].into(),
            Self::ByFile(by_file) => by_file.clone(),
        };
        by_file.retain(|_, label| !label.is_empty());
        by_file
    }

    /// Offers other encodings for the file that a notice is about. They change no other file's, unless it `is_alone`.
    pub fn with_fixes(&self, notice: Box<Notice>, is_alone: impl Fn(&str) -> bool) -> Box<Notice> {
        let (Some(file), Some("encoding")) = (notice.file.clone(), notice.setting.as_deref()) else { return notice };
        let fix = |(label, title): &(&str, &str)| {
            let mut by_file = self.by_file();
            by_file.insert(file.clone(), (*label).into());
            let value = if is_alone(&file) { json!(label) } else { json!(by_file) };
            Fix::new(*title, Action::Set { setting: "encoding".into(), value })
        };
        let offered =
            if notice.code == "source.utf8" { &[UTF_8] } else { &USUAL[usize::from(self.by_file().is_empty())..] };
        notice.fixes(offered.iter().map(fix))
    }
}
