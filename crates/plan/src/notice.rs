//! Errors, warnings and notes: the one shape in which Rowloom tells a user something.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Fix, Phrase, phrase};

pub type Result<T> = std::result::Result<T, Box<Notice>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub level: Level,
    /// A stable name for this kind of notice, such as `union.text_fallback`.
    pub code: String,
    /// The id of the node that it concerns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub node: Option<String>,
    pub message: String,
    /// The setting at fault, or the one that settles the matter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub setting: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub column: Option<String>,
    /// The file that it is about, as the message names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub file: Option<String>,
    /// A value that shows the problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub example: Option<String>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub hint: Option<String>,
    /// The values that the setting could have, such as the sheets that there are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub span: Option<Span>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    /// The message in parts, if it mentions something that has another name on the canvas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub message_parts: Option<Phrase>,
    /// The hint, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub hint_parts: Option<Phrase>,
}

/// The part of a formula or query that a notice is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Span {
    /// Where the formula is among the node's settings, such as `columns.1.expression`.
    pub path: String,
    /// The whole formula.
    pub text: String,
    /// Counted in Unicode code points.
    pub start: usize,
    pub end: usize,
}

impl Notice {
    pub fn new(level: Level, code: &str, message: impl Into<Phrase>) -> Box<Self> {
        let (code, (message, message_parts)) = (code.to_owned(), message.into().split());
        Box::new(Self {
            level,
            code,
            message,
            node: None,
            setting: None,
            column: None,
            file: None,
            example: None,
            hint: None,
            choices: Vec::new(),
            span: None,
            fixes: Vec::new(),
            message_parts,
            hint_parts: None,
        })
    }

    pub fn error(code: &str, message: impl Into<Phrase>) -> Box<Self> {
        Self::new(Level::Error, code, message)
    }

    pub fn warning(code: &str, message: impl Into<Phrase>) -> Box<Self> {
        Self::new(Level::Warning, code, message)
    }

    pub fn info(code: &str, message: impl Into<Phrase>) -> Box<Self> {
        Self::new(Level::Info, code, message)
    }

    /// A fault in Rowloom itself rather than in the workflow or its data.
    pub fn internal(cause: impl fmt::Display) -> Box<Self> {
        Self::error("internal", format!("Rowloom hit an internal fault: {cause}"))
            .hint("Please report it, with the workflow if you can.")
    }

    pub fn cancelled() -> Box<Self> {
        Self::error("cancelled", "The work was stopped, and nothing was written.")
    }

    /// Names the node, unless one further upstream is already named.
    pub fn at(mut self: Box<Self>, node: &str) -> Box<Self> {
        self.node.get_or_insert_with(|| node.to_owned());
        self
    }

    pub fn setting(mut self: Box<Self>, setting: &str) -> Box<Self> {
        self.setting = Some(setting.to_owned());
        self
    }

    pub fn column(mut self: Box<Self>, column: &str) -> Box<Self> {
        self.column = Some(column.to_owned());
        self
    }

    pub fn example(mut self: Box<Self>, value: &str) -> Box<Self> {
        self.example = Some(shortened(value));
        self
    }

    pub fn hint(mut self: Box<Self>, hint: impl Into<Phrase>) -> Box<Self> {
        let (hint, parts) = hint.into().split();
        (self.hint, self.hint_parts) = (Some(hint), parts);
        self
    }

    /// The message, with its terms.
    pub fn phrase(&self) -> Phrase {
        self.message_parts.clone().unwrap_or_else(|| Phrase::from(&self.message))
    }

    /// Changes the message, keeping its terms.
    pub fn reword(&mut self, change: impl FnOnce(Phrase) -> Phrase) {
        (self.message, self.message_parts) = change(self.phrase()).split();
    }

    pub fn choices(mut self: Box<Self>, choices: &[String]) -> Box<Self> {
        self.choices = choices.to_vec();
        self
    }

    pub fn fixes(mut self: Box<Self>, fixes: impl IntoIterator<Item = Fix>) -> Box<Self> {
        self.fixes.extend(fixes);
        self
    }

    /// Puts the name of a file in front of a message about its contents.
    pub fn in_file(mut self: Box<Self>, file: &str) -> Box<Self> {
        self.reword(|message| phrase!("{}: {}", file, message));
        self.file = Some(file.to_owned());
        self
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    pub fn is_cancellation(&self) -> bool {
        self.code == "cancelled"
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Notice {}

fn shortened(text: &str) -> String {
    const LONGEST: usize = 100;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A name or value as it stands in a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text))
}

pub fn quoted_list<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    Phrase::list(items.into_iter().map(|item| quoted(item.as_ref()).into())).to_string()
}

/// `1 row`, `12 rows`. Plain digits, so that a count in a log can be searched for.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `1,234,567`.
pub fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}
