//! The words of a message. Files and the command line know things by keys and ids, and the canvas by labels, so a
//! message marks what it mentions.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DataType, TypeName, quoted};

/// Makes a [`Phrase`]. Each `{}` takes an argument, and brackets mark a [`Term`]:
///
/// | Written | Reads | Is |
/// |---|---|---|
/// | `[skip_rows]` | skip_rows | A setting |
/// | `[mode=sync]` | sync | One of a setting's choices |
/// | `[.left_only]` | left_only | A port |
/// | `[Integer\|Whole number]` | Integer | Anything else, with its words on the canvas |
///
/// Only the literal is searched for marks, so a user's text in an argument is never taken for one.
#[macro_export]
macro_rules! phrase {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::Phrase::filled($template, [$($crate::Phrase::from($argument)),*])
    };
}

/// Something that has another name on the canvas.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Term {
    /// Of the notice's node, or else of a Source.
    Setting {
        name: String,
    },
    Choice {
        setting: String,
        value: String,
    },
    Port {
        name: String,
    },
    Node {
        id: String,
    },
    Type {
        name: TypeName,
    },
    Label {
        label: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PhrasePart {
    pub text: String,
    /// What the text stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub term: Option<Term>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Phrase(Vec<PhrasePart>);

impl Phrase {
    #[doc(hidden)]
    pub fn filled<const N: usize>(template: &'static str, arguments: [Self; N]) -> Self {
        debug_assert_eq!(template.matches("{}").count(), N, "{template}");
        let (mut arguments, mut whole) = (arguments.into_iter(), Vec::new());
        for mut rest in template.split("{}") {
            while let Some((before, (mark, after))) =
                rest.split_once('[').and_then(|(before, more)| Some((before, more.split_once(']')?)))
            {
                whole.extend([before.into(), Self::marked(mark)]);
                rest = after;
            }
            whole.push(rest.into());
            whole.extend(arguments.next());
        }
        Self::join(whole, "")
    }

    fn marked(mark: &str) -> Self {
        if let Some((text, label)) = mark.split_once('|') {
            Self::labelled(text, label)
        } else if let Some((setting, value)) = mark.split_once('=') {
            Self::choice(setting, value)
        } else {
            mark.strip_prefix('.').map_or_else(|| Self::setting(mark), Self::port)
        }
    }

    pub fn term(text: impl Into<String>, term: Term) -> Self {
        Self(vec![PhrasePart { text: text.into(), term: Some(term) }])
    }

    pub fn setting(name: &str) -> Self {
        Self::term(name, Term::Setting { name: name.into() })
    }

    /// The value may stand in quotes.
    pub fn choice(setting: &str, value: &str) -> Self {
        Self::term(value, Term::Choice { setting: setting.into(), value: value.trim_matches(['"', '`']).into() })
    }

    /// The name may stand in quotes.
    pub fn port(name: &str) -> Self {
        Self::term(name, Term::Port { name: name.trim_matches('"').into() })
    }

    pub fn node(id: &str) -> Self {
        Self::term(quoted(id), Term::Node { id: id.into() })
    }

    pub fn labelled(text: &str, label: &str) -> Self {
        Self::term(text, Term::Label { label: label.into() })
    }

    pub fn join(phrases: impl IntoIterator<Item = Self>, between: &str) -> Self {
        let separated = phrases.into_iter().flat_map(|phrase| [between.into(), phrase]).skip(1);
        let mut parts: Vec<PhrasePart> = Vec::new();
        for part in separated.flat_map(|phrase: Self| phrase.0) {
            match parts.last_mut() {
                Some(last) if last.term.is_none() && part.term.is_none() => last.text += &part.text,
                _ => parts.push(part),
            }
        }
        Self(parts)
    }

    /// With commas, and cut short if it is long.
    pub fn list(phrases: impl IntoIterator<Item = Self>) -> Self {
        const MOST: usize = 20;
        let mut phrases = phrases.into_iter();
        let first = Self::join(phrases.by_ref().take(MOST), ", ");
        match phrases.count() {
            0 => first,
            more => phrase!("{} and {} more", first, more.to_string()),
        }
    }

    /// Changes the text between the terms.
    pub fn map_text(mut self, change: impl Fn(&str) -> String) -> Self {
        self.0.iter_mut().filter(|part| part.term.is_none()).for_each(|part| part.text = change(&part.text));
        self
    }

    /// Puts other words wherever a setting is mentioned.
    pub fn replace_setting(mut self, setting: &str, words: &str) -> Self {
        for part in &mut self.0 {
            if matches!(&part.term, Some(Term::Setting { name }) if name == setting) {
                *part = PhrasePart { text: words.into(), term: None };
            }
        }
        self
    }

    /// Its text, and itself if that text would lose a term.
    pub(crate) fn split(self) -> (String, Option<Self>) {
        (self.to_string(), self.0.iter().any(|part| part.term.is_some()).then_some(self))
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| f.write_str(&part.text))
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self(Vec::from_iter((!text.is_empty()).then_some(PhrasePart { text, term: None })))
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Phrase {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<DataType> for Phrase {
    fn from(dtype: DataType) -> Self {
        Self::term(dtype.to_string(), Term::Type { name: dtype.name() })
    }
}

#[cfg(test)]
mod tests {
    use super::Term;

    #[test]
    fn only_the_template_holds_terms() {
        let phrase = phrase!("Set [mode] to [mode=sync] for {} in [.left_only].", "[mode] {}");
        assert_eq!(phrase.to_string(), "Set mode to sync for [mode] {} in left_only.");
        assert_eq!(
            Vec::from_iter(phrase.0.into_iter().filter_map(|part| part.term)),
            [
                Term::Setting { name: "mode".into() },
                Term::Choice { setting: "mode".into(), value: "sync".into() },
                Term::Port { name: "left_only".into() },
            ]
        );
    }
}
