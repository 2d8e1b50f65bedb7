//! An xlsx file as what it is: a zip of XML parts. Parts are edited as text, so all that is not touched stays as it was.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use super::book::same_sheet;

pub const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

pub struct Package<R = File> {
    pub archive: ZipArchive<BufReader<R>>,
    pub workbook: Part,
    pub relations: Part,
}

pub struct Part {
    pub path: String,
    pub xml: String,
}

#[derive(Clone)]
pub struct Element {
    /// With its end tag.
    pub range: Range<usize>,
    /// Its namespace prefix with the colon, or nothing.
    pub prefix: String,
    attributes: HashMap<String, String>,
}

impl Element {
    fn at(range: Range<usize>) -> Self {
        Self { range, prefix: String::new(), attributes: HashMap::new() }
    }

    /// By its name without a prefix. A missing attribute is empty.
    pub fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }

    pub fn is_on(&self, attribute: &str) -> bool {
        matches!(self.get(attribute), "1" | "true")
    }
}

/// From one part to another.
pub struct Link {
    pub id: String,
    kind: String,
    pub path: String,
}

impl Link {
    pub fn is(&self, kind: &str) -> bool {
        self.kind.rsplit('/').next() == Some(kind)
    }
}

pub fn unexpected(what: impl Into<String>) -> io::Error {
    io::Error::other(what.into())
}

impl Part {
    /// The outermost elements of a name, within those of each name before it.
    pub fn find(&self, names: &[&str]) -> io::Result<Vec<Element>> {
        names.iter().try_fold(vec![Element::at(0..self.xml.len())], |outer, name| {
            let inner = outer.iter().map(|outer| self.within(outer.range.clone(), name).map_err(io::Error::other));
            inner.collect::<io::Result<Vec<_>>>().map(|found| found.concat())
        })
    }

    fn within(&self, range: Range<usize>, name: &str) -> quick_xml::Result<Vec<Element>> {
        let (mut reader, mut found) = (Reader::from_str(&self.xml[range.clone()]), Vec::new());
        loop {
            let start = range.start + reader.buffer_position() as usize;
            let tag = match reader.read_event()? {
                Event::Start(tag) if tag.local_name().into_inner() == name => {
                    reader.read_to_end(tag.name()).map(|_| tag)?
                }
                Event::Empty(tag) if tag.local_name().into_inner() == name => tag,
                Event::Eof => return Ok(found),
                _ => continue,
            };
            let mut attributes = HashMap::new();
            for attribute in tag.attributes() {
                let attribute = attribute?;
                let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
                attributes.insert(attribute.key.local_name().into_inner().to_owned(), value);
            }
            let prefix = tag.name().into_inner().trim_end_matches(name).to_owned();
            found.push(Element { range: start..range.start + reader.buffer_position() as usize, prefix, attributes });
        }
    }

    pub fn first(&self, names: &[&str]) -> io::Result<Element> {
        self.find(names)?
            .into_iter()
            .next()
            .ok_or_else(|| unexpected(format!("{} has no {}", self.path, names.join("/"))))
    }

    /// Only the start tag of the outermost element, which need not be closed.
    pub fn root(&self) -> io::Result<Element> {
        let mut reader = Reader::from_str(&self.xml);
        loop {
            let start = reader.buffer_position() as usize;
            match reader.read_event().map_err(io::Error::other)? {
                Event::Start(_) => return Ok(Element::at(start..reader.buffer_position() as usize)),
                Event::Eof => return Err(unexpected(format!("{} is empty", self.path))),
                _ => {}
            }
        }
    }

    pub fn text(&self, element: &Element) -> &str {
        &self.xml[element.range.clone()]
    }

    /// What stands between an element's tags, if it has two.
    pub fn inner(&self, element: &Element) -> io::Result<Option<Range<usize>>> {
        let (mut reader, start) = (Reader::from_str(self.text(element)), element.range.start);
        reader.read_event().map_err(io::Error::other)?;
        Ok(self.text(element).rfind("</").map(|end| start + reader.buffer_position() as usize..start + end))
    }

    /// Reads it as the list of the links of the part at `from`.
    pub fn links(&self, from: &str) -> io::Result<Vec<Link>> {
        let link = |link: &Element| Link {
            id: link.get("Id").to_owned(),
            kind: link.get("Type").to_owned(),
            path: resolved(from, link.get("Target")),
        };
        Ok(self.find(&["Relationship"])?.iter().map(link).collect())
    }

    /// Adds a last child to the first `parent`. Each `@` after a `<` or `</` in it stands for the parent's prefix.
    pub fn append(&mut self, parent: &str, child: &str) -> io::Result<()> {
        let Element { range, prefix, .. } = self.first(&[parent])?;
        let (child, text) = (prefixed(child, &prefix), &self.xml[range.clone()]);
        match text.rfind("</") {
            Some(end) => self.xml.insert_str(range.start + end, &child),
            None => self.xml.replace_range(range.end - 2..range.end, &format!(">{child}</{prefix}{parent}>")),
        }
        Ok(())
    }

    pub fn set(&mut self, element: &Element, attribute: &str, value: &str) -> io::Result<()> {
        let mut reader = Reader::from_str(self.text(element));
        let (Event::Start(tag) | Event::Empty(tag)) = reader.read_event().map_err(io::Error::other)? else {
            return Ok(());
        };
        let (old, new) = (tag.len(), with_attribute(&tag, attribute, value));
        self.xml.replace_range(element.range.start + 1..element.range.start + 1 + old, &new);
        Ok(())
    }

    pub fn remove(&mut self, name: &str, is_unwanted: impl Fn(&Element) -> bool) -> io::Result<()> {
        for element in self.find(&[name])?.into_iter().rev().filter(is_unwanted) {
            self.xml.replace_range(element.range, "");
        }
        Ok(())
    }
}

pub fn prefixed(xml: &str, prefix: &str) -> String {
    xml.replace("<@", &format!("<{prefix}")).replace("</@", &format!("</{prefix}"))
}

fn with_attribute(tag: &BytesStart, name: &str, value: &str) -> BytesStart<'static> {
    let others = tag.attributes().flatten().filter(|attribute| attribute.key.into_inner() != name);
    BytesStart::new(tag.name().into_inner().to_owned()).with_attributes(others).with_attributes([(name, value)])
}

/// By its name without a prefix.
pub fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let found = tag.attributes().with_checks(false).flatten().find(|found| found.key.local_name().into_inner() == name);
    found?.normalized_value(XmlVersion::Implicit1_0).ok()
}

/// Visits each event of a part that is too large to hold.
pub fn each_event(part: impl BufRead, mut visit: impl FnMut(Event) -> io::Result<()>) -> io::Result<()> {
    let (mut reader, mut buffer) = (Reader::from_reader(part), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer).map_err(io::Error::other)? {
            Event::Eof => return Ok(()),
            event => visit(event)?,
        }
        buffer.clear();
    }
}

/// Where the links of a part are listed.
pub fn relations_of(path: &str) -> String {
    path.rsplit_once('/').map_or(format!("_rels/{path}.rels"), |(folder, name)| format!("{folder}/_rels/{name}.rels"))
}

/// The path that a link of the part at `from` leads to.
fn resolved(from: &str, target: &str) -> String {
    let mut path = Vec::from_iter(from.split('/').filter(|_| !target.starts_with('/')));
    path.pop();
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            name => path.push(name),
        }
    }
    path.join("/")
}

/// Those of a part, or with an empty path those of the package.
pub fn links(archive: &mut ZipArchive<impl Read + Seek>, from: &str) -> io::Result<Vec<Link>> {
    let path = relations_of(from);
    if archive.index_for_name(&path).is_none() {
        return Ok(Vec::new());
    }
    read_part(archive, &path)?.links(from)
}

fn read_part(archive: &mut ZipArchive<impl Read + Seek>, path: &str) -> io::Result<Part> {
    let mut xml = String::new();
    archive.by_name(path)?.read_to_string(&mut xml)?;
    Ok(Part { path: path.to_owned(), xml: xml.trim_start_matches('\u{feff}').to_owned() })
}

impl<R: Read + Seek> Package<R> {
    pub fn open(file: R) -> io::Result<Self> {
        let mut archive = ZipArchive::new(BufReader::new(file))?;
        // The strict variant of the format has other namespaces, which our sheets would not match.
        let is_main = |link: &Link| link.kind.ends_with("2006/relationships/officeDocument");
        let main = links(&mut archive, "")?.into_iter().find(is_main);
        let path = main.ok_or_else(|| unexpected("it is not an ordinary xlsx workbook"))?.path;
        let workbook = read_part(&mut archive, &path)?;
        Ok(Self { workbook, relations: read_part(&mut archive, &relations_of(&path))?, archive })
    }

    pub fn part(&mut self, path: &str) -> io::Result<Part> {
        read_part(&mut self.archive, path)
    }

    pub fn links(&mut self, from: &str) -> io::Result<Vec<Link>> {
        links(&mut self.archive, from)
    }

    /// Whether a part has any of these texts anywhere, which is far quicker to tell than parsing it.
    pub fn mentions(&mut self, path: &str, texts: &[&str]) -> io::Result<bool> {
        let (mut part, mut window) = (self.archive.by_name(path)?, Vec::new());
        let overlap = texts.iter().map(|text| text.len()).max().unwrap_or(0);
        while part.by_ref().take(1 << 16).read_to_end(&mut window)? > 0 {
            if texts.iter().any(|text| memchr::memmem::find(&window, text.as_bytes()).is_some()) {
                return Ok(true);
            }
            window.drain(..window.len().saturating_sub(overlap));
        }
        Ok(false)
    }

    /// Whether a sheet has an Excel table or a pivot table.
    pub fn holds_table(&mut self, sheet: &str) -> io::Result<bool> {
        Ok(self.links(sheet)?.iter().any(|link| link.is("table") || link.is("pivotTable")))
    }

    /// The path that one of the workbook's links leads to.
    pub fn path_of(&self, target: &str) -> String {
        resolved(&self.workbook.path, target)
    }

    pub fn linked(&self, is_wanted: impl Fn(&Element) -> bool) -> io::Result<Option<String>> {
        Ok(self
            .relations
            .find(&["Relationship"])?
            .into_iter()
            .find(is_wanted)
            .map(|link| self.path_of(link.get("Target"))))
    }

    pub fn styles(&mut self) -> io::Result<Part> {
        let path = self.linked(|link| link.get("Type").ends_with("/styles"))?;
        self.part(&path.ok_or_else(|| unexpected("it has no styles"))?)
    }

    pub fn sheet_path(&self, name: &str) -> io::Result<Option<String>> {
        let sheets = self.workbook.find(&["sheets", "sheet"])?;
        let Some(sheet) = sheets.iter().find(|sheet| same_sheet(sheet.get("name"), name)) else { return Ok(None) };
        let path = self.linked(|link| link.get("Id") == sheet.get("id") && link.get("Type").ends_with("/worksheet"))?;
        path.map(Some).ok_or_else(|| unexpected(format!("its sheet \"{name}\" is not one of cells")))
    }
}
