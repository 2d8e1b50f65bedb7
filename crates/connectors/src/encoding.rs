//! Which encoding a file is read in, and that it is not really UTF-8.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use globset::GlobBuilder;
use rowloom_plan::{Notice, ReadOptions, ReadRequest, Result};

use crate::csv::Text;

/// The options for one of a request's files. Its own name comes first, and then the first pattern that matches.
pub fn options_for(request: &ReadRequest, name: &str) -> ReadOptions {
    let matches = |pattern: &str| {
        let glob = || GlobBuilder::new(pattern).case_insensitive(true).build();
        pattern.contains('*') && glob().is_ok_and(|glob| glob.compile_matcher().is_match(name))
    };
    let own = request.encodings.get(name);
    let label = own.or_else(|| request.encodings.iter().find(|(files, _)| matches(files)).map(|(_, label)| label));
    ReadOptions { encoding: label.cloned(), is_own_encoding: own.is_some(), ..request.options.clone() }
}

/// Fails if the file is UTF-8 that its encoding would read as other text. That is only a warning where the encoding was
/// set for this very file, since a short one can be valid in both by chance.
pub fn check(path: &Path, options: &ReadOptions) -> Result<Option<Notice>> {
    let set = options.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
    let Some(set) = set.filter(|set| *set != UTF_8 && !options.only_start) else { return Ok(None) };
    if !is_misread_utf8(Text::open(path, None)?, set) {
        return Ok(None);
    }
    let message = format!("it is valid UTF-8, so reading it as {} garbles its letters.", set.name());
    let notice = if options.is_own_encoding {
        Notice::warning("source.utf8", message)
    } else {
        Notice::error("source.utf8", message)
    };
    let notice = notice
        .setting("encoding")
        .hint(r#"Set encoding only for the files that need it, as in {"jan.csv": "windows-1252"}."#);
    if notice.is_error() { Err(notice) } else { Ok(Some(*notice)) }
}

fn is_misread_utf8(mut text: Text, set: &'static Encoding) -> bool {
    // UTF-16 reads even plain letters differently, and real UTF-16 has a zero byte in every line break.
    let is_wide = set == UTF_16LE || set == UTF_16BE;
    let mut differs = is_wide;
    while text.marked.is_none() {
        match text.take_piece(1 << 20, |text| Some(text.len())) {
            Ok(Some(piece)) if !(is_wide && piece.contains(&0)) => differs |= !piece.is_ascii(),
            Ok(None) => return differs,
            _ => break,
        }
    }
    false
}
