//! Talking to a person at a terminal.

use std::borrow::Cow;
use std::io::Write;

use console::style;
use rowloom_plan::{Level, Notice, Result, Span};

/// Text from a file must not be able to move the cursor or recolour the terminal.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    if text.contains(char::is_control) { text.chars().map(shown).collect::<String>().into() } else { text.into() }
}

pub fn print_notices(notices: &[Notice]) {
    for notice in notices {
        let level = match notice.level {
            Level::Error => style("error").red(),
            Level::Warning => style("warning").yellow(),
            Level::Info => style("note").cyan(),
        };
        let code = style(format!("[{}]", notice.code)).dim().for_stderr();
        let mut text = format!("{}{code}: {}", level.bold().for_stderr(), harmless(&notice.message));
        let place = [("node", &notice.node), ("setting", &notice.setting), ("column", &notice.column)];
        let place: Vec<String> =
            place.iter().filter_map(|(kind, name)| Some(format!("{kind} {}", name.as_ref()?))).collect();
        let example = notice.example.as_ref().filter(|example| !notice.message.contains(example.as_str()));
        text += &notice.span.as_ref().map(pointed).unwrap_or_default();
        for (label, line) in [
            ("at", (!place.is_empty()).then(|| place.join(", "))),
            ("example", example.cloned()),
            ("help", notice.hint.clone()),
        ] {
            if let Some(line) = line.filter(|line| !line.is_empty()) {
                text += &format!("\n{} {}", style(format!("{label:>9}:")).dim().for_stderr(), harmless(&line));
            }
        }
        say(&text);
    }
}

/// The line of a formula that a span starts on, with marks under the span.
fn pointed(Span { text, start, end, .. }: &Span) -> String {
    const AROUND: usize = 50;
    let characters: Vec<char> = text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
    let (before, after) = characters.split_at((*start).min(characters.len()));
    let mut before: Vec<char> = before.iter().rev().copied().take_while(|c| *c != '\n').take(AROUND).collect();
    before.reverse();
    let after: Vec<char> = after.iter().copied().take_while(|c| *c != '\n').take(2 * AROUND).collect();
    let width = |part: &[char]| console::measure_text_width(&String::from_iter(part));
    let marks = "^".repeat(width(&after[..after.len().min(end - start)]).max(1));
    let (indent, line) = (" ".repeat(width(&before)), String::from_iter(before.iter().chain(&after)));
    format!("\n{:>10} {line}\n{:>10} {indent}{}", "|", "|", style(marks).red().for_stderr())
}

/// Writes a line to standard error, if anyone is still reading it.
pub fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

const CLOSED: &str = "output.closed";

/// Writes to standard output.
pub fn emit(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map_err(|fault| {
        let code = if fault.kind() == std::io::ErrorKind::BrokenPipe { CLOSED } else { "file.cannot_write" };
        Notice::error(code, format!("Cannot write to standard output: {fault}."))
    })
}

/// A reader that has had enough, such as `head`, is no failure.
pub fn unless_closed(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|fault| if fault.code == CLOSED { Ok(()) } else { Err(fault) })
}
