//! Giving new cells their styles among those of a workbook that exists.

use std::collections::HashMap;
use std::io;

use quick_xml::escape::escape;

use super::formats::{NumberFormat, suits};
use super::package::{Element, Part, prefixed};

/// Lower ids belong to the number formats that are built in.
const FIRST_OWN_FORMAT: u32 = 164;

pub struct Styles {
    pub part: Part,
    /// Those of the new cells, which have only number formats and bold.
    ours: Part,
    /// By the style that a cell had, if any, and ours.
    known: HashMap<(Option<usize>, usize), usize>,
    /// The same for those that were given our number format.
    reformatted: HashMap<(usize, usize), usize>,
    /// The formats that pad, by the styles that have them.
    paddings: HashMap<usize, NumberFormat>,
}

impl Styles {
    pub fn new(part: Part, ours: Part) -> io::Result<Self> {
        let formats = part.find(&["numFmts", "numFmt"])?;
        let codes: HashMap<_, _> = formats.iter().map(|it| (it.get("numFmtId"), it.get("formatCode"))).collect();
        let mut paddings = HashMap::new();
        for (id, style) in part.find(&["cellXfs", "xf"])?.iter().enumerate() {
            let format = codes.get(style.get("numFmtId")).and_then(|code| NumberFormat::of(code));
            paddings.extend(format.filter(|format| matches!(format, NumberFormat::Padded(_))).map(|it| (id, it)));
        }
        Ok(Self { part, ours, known: HashMap::from([((None, 0), 0)]), reformatted: HashMap::new(), paddings })
    }

    pub fn padding(&self, style: usize) -> Option<&NumberFormat> {
        self.paddings.get(&style)
    }

    /// The style of a cell that has one of `ours`. If it takes the place of another, that one's style is kept, with
    /// our number format only where its own does not suit.
    pub fn id(&mut self, had: Option<usize>, ours: usize) -> io::Result<usize> {
        if let Some(id) = self.known.get(&(had, ours)) {
            return Ok(*id);
        }
        let Some(style) = cell_style(&self.ours, ours)? else { return Ok(0) };
        let id = match had.zip(had.map(|had| cell_style(&self.part, had)).transpose()?.flatten()) {
            Some((had, own)) if suits(&code(&self.part, &own)?, &code(&self.ours, &style)?) => had,
            Some((had, _)) => self.reformatted(had, ours)?,
            None => self.add(&style)?,
        };
        self.known.insert((had, ours), id);
        Ok(id)
    }

    /// The style `had`, with the number format of one of `ours`.
    pub fn reformatted(&mut self, had: usize, ours: usize) -> io::Result<usize> {
        if let Some(id) = self.reformatted.get(&(had, ours)) {
            return Ok(*id);
        }
        let Some((own, style)) = cell_style(&self.part, had)?.zip(cell_style(&self.ours, ours)?) else { return Ok(0) };
        let mut entry = Part { path: self.part.path.clone(), xml: self.part.text(&own).to_owned() };
        entry.set(&entry.first(&["xf"])?, "numFmtId", &self.number_format(&style)?)?;
        entry.set(&entry.first(&["xf"])?, "applyNumberFormat", "1")?;
        let id = self.listed(["cellXfs", "xf"], &entry.xml)?;
        self.reformatted.insert((had, ours), id);
        Ok(id)
    }

    fn add(&mut self, style: &Element) -> io::Result<usize> {
        let format = self.number_format(style)?;
        let bold = r#"<@font><@b/><@sz val="11"/><@name val="Calibri"/></@font>"#;
        let font = if style.get("fontId") == "0" { 0 } else { self.listed(["fonts", "font"], bold)? };
        let entry = format!(
            r#"<@xf numFmtId="{format}" fontId="{font}" fillId="0" borderId="0" applyNumberFormat="1" applyFont="1"/>"#
        );
        self.listed(["cellXfs", "xf"], &entry)
    }

    /// The id in this workbook of the number format of one of our styles.
    fn number_format(&mut self, style: &Element) -> io::Result<String> {
        let Some(code) = own_code(&self.ours, style)? else { return Ok(style.get("numFmtId").to_owned()) };
        let styles = &mut self.part;
        if styles.find(&["numFmts"])?.is_empty() {
            let fonts = styles.first(&["fonts"])?;
            styles.xml.insert_str(fonts.range.start, &prefixed("<@numFmts/>", &fonts.prefix));
        }
        if let Some(known) = styles.find(&["numFmts", "numFmt"])?.iter().find(|known| known.get("formatCode") == code) {
            return Ok(known.get("numFmtId").to_owned());
        }
        let taken =
            styles.find(&["numFmt"])?.into_iter().filter_map(|format| format.get("numFmtId").parse::<u32>().ok());
        let id = taken.fold(FIRST_OWN_FORMAT, |next, id| next.max(id + 1));
        self.listed(["numFmts", "numFmt"], &format!(r#"<@numFmt numFmtId="{id}" formatCode="{}"/>"#, escape(code)))?;
        Ok(id.to_string())
    }

    /// The place of an entry in a list. It is added only if an earlier run has not done so.
    fn listed(&mut self, names: [&str; 2], entry: &str) -> io::Result<usize> {
        let styles = &mut self.part;
        let entries = styles.find(&names)?;
        if let Some(place) = entries.iter().position(|known| styles.text(known) == prefixed(entry, &known.prefix)) {
            return Ok(place);
        }
        styles.append(names[0], entry)?;
        styles.set(&styles.first(&names[..1])?, "count", &(entries.len() + 1).to_string())?;
        Ok(entries.len())
    }
}

fn cell_style(styles: &Part, id: usize) -> io::Result<Option<Element>> {
    Ok(styles.find(&["cellXfs", "xf"])?.into_iter().nth(id))
}

fn own_code(styles: &Part, style: &Element) -> io::Result<Option<String>> {
    let formats = styles.find(&["numFmts", "numFmt"])?;
    let format = formats.iter().find(|format| format.get("numFmtId") == style.get("numFmtId"));
    Ok(format.map(|format| format.get("formatCode").to_owned()))
}

/// For a format that is built in, a code that shows the same kind of value.
fn code(styles: &Part, style: &Element) -> io::Result<String> {
    let built_in = match style.get("numFmtId").parse().unwrap_or(0u32) {
        0 => "General",
        1 => "0",
        2 => "0.00",
        3..=13 | 37..=44 | 48 => "#",
        14..=17 => "d",
        18..=21 | 46 => "h",
        22 => "d h",
        _ => "@",
    };
    Ok(own_code(styles, style)?.unwrap_or(built_in.to_owned()))
}
