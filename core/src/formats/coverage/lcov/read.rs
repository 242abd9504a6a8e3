//! Reads LCOV: sections from `SF:` to `end_of_record`, one record a line.

use std::collections::BTreeMap;
use std::io::BufRead;

use compact_str::CompactString;

use super::plain;
use crate::base::text;
use crate::base::text::{LineVisitor, Skimmed, TextLine, split_at};
use crate::formats::coverage::fields::no_hit_data;
use crate::formats::coverage::model::{
    Attribution, Branch, FileCoverage, Function, Line, TestName,
};
use crate::formats::coverage::recording::Recording;
use crate::formats::coverage::{count, detail};
use crate::{Diagnostic, Problems, Ratio};

/// Whether text starts as a tracefile does.
pub(crate) fn recognizes(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    first.is_some_and(|line| matches!(line.get(..3), Some(b"TN:" | b"SF:" | b"KF:")))
}

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut visitor = Visitor { reader: Reader::default(), problems };
    let last = text::visit_lines(input, &mut visitor)?;
    match visitor.reader.is_whole {
        true => Ok(visitor.reader.recording),
        false => Err(text::cut_off("before `end_of_record`").at_line(last.max(1))),
    }
}

struct Visitor<'a> {
    reader: Reader,
    problems: &'a mut Problems,
}

impl LineVisitor for Visitor<'_> {
    #[inline]
    fn skim(&mut self, text: &[u8]) -> Skimmed {
        match &mut self.reader {
            Reader { path: Some(_), section, .. } => plain::skim(text, section),
            _ => Skimmed::default(),
        }
    }

    fn visit(&mut self, line: TextLine<'_>) -> Result<(), Diagnostic> {
        // What a cut leaves of the last line is no fault of its own.
        if let Err(problem) = self.reader.read_record(line)
            && (line.is_ended || self.reader.is_whole)
        {
            let problem = problem.at_line(line.number);
            match line.bytes.trim_ascii_start() {
                [b'B', b'R', ..] | [b'F', b'N', ..] if self.reader.path.is_some() => {
                    detail::push(self.problems, problem)
                }
                _ => self.problems.push(problem),
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    /// A `TN:` holds until the next one.
    test: Option<TestName>,
    /// The file of the open section.
    path: Option<String>,
    section: Section,
    /// Whether the file could end here.
    is_whole: bool,
}

impl Reader {
    fn read_record(&mut self, line: TextLine) -> Result<(), Diagnostic> {
        let record = line.bytes.trim_ascii();
        if record.is_empty() || record.starts_with(b"#") {
            return Ok(());
        }
        self.is_whole = record == b"end_of_record";
        if self.is_whole {
            return self.close_section();
        }
        let invalid = |fault| {
            Diagnostic::error("invalid-record", format!("{} {fault}", text::excerpt(record)))
        };
        let is_tag = |tag: &[u8]| tag.iter().all(u8::is_ascii_uppercase);
        let section = &mut self.section;
        let outcome = match split_at(line.bytes.trim_ascii_start(), b':') {
            Some((b"TN", name)) => {
                let name = String::from_utf8_lossy(name.trim_ascii());
                self.test = (!name.is_empty()).then(|| name.into());
                return Ok(());
            }
            Some((b"SF" | b"KF", b"")) => None,
            Some((b"SF" | b"KF", path)) => {
                return match self.path.replace(String::from_utf8_lossy(path).into_owned()) {
                    Some(open) => Err(text::cut_off(&format!("in the section of `{open}`"))),
                    None => Ok(()),
                };
            }
            Some((b"DA" | b"BRDA" | b"FN" | b"FNDA" | b"FNL" | b"FNA", _))
                if self.path.is_none() =>
            {
                return Err(invalid("stands outside any `SF:` section"));
            }
            Some((b"DA", fields)) => section.line(fields),
            Some((b"BRDA", fields)) => section.branch(fields),
            Some((b"FN", fields)) => section.function(fields),
            Some((b"FNDA", fields)) => section.calls(fields),
            Some((b"FNL", fields)) => section.leader(fields),
            Some((b"FNA", fields)) => section.alias(fields),
            Some((b"LF", total)) => {
                section.found = count::number(total.trim_ascii());
                return Ok(());
            }
            Some((b"LH", total)) => {
                section.hit = count::number(total.trim_ascii());
                return Ok(());
            }
            // Other totals are counted afresh, and later versions of LCOV add kinds of record.
            Some((tag, _)) if is_tag(tag) => return Ok(()),
            _ => match &mut self.path {
                Some(path) if section.is_empty() && may_go_on(path) => {
                    path.extend(["\n", &String::from_utf8_lossy(record)]);
                    return Ok(());
                }
                _ => None,
            },
        };
        outcome.unwrap_or_else(|| Err(invalid("is not a valid LCOV record")))
    }

    #[inline(never)]
    fn close_section(&mut self) -> Result<(), Diagnostic> {
        // Some tools close a section twice, or close one that they left out.
        let Some(path) = self.path.take() else { return Ok(()) };
        let mut file = self.section.finish();
        if file.executable > Some(0) && file.stated.is_none() {
            return Err(no_hit_data(&path));
        }
        if let Some(test) = &self.test {
            file.tests = [(test.clone(), file.covered_lines().collect())].into_iter().collect();
            self.recording.tests.insert(test.clone());
            self.recording.attribution = Attribution::Labels;
        }
        self.recording.files.push((path, file));
        Ok(())
    }
}

/// Whether a line that is no record may be more of this path. After a whole file name it is damage.
#[inline(never)]
fn may_go_on(path: &str) -> bool {
    let is_extension = |end: &str| !end.is_empty() && end.chars().all(char::is_alphanumeric);
    ["data:", "javascript:"].iter().any(|scheme| path.starts_with(scheme))
        || path.contains('\n')
        || !path.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

/// `None` for a record of the wrong shape, and a problem for a value that cannot be used.
type Outcome = Option<Result<(), Diagnostic>>;

/// The records of one section. Its buffers serve every section in turn.
// Its methods are not inlined, since a JavaScript engine is slow to optimise one large function.
#[derive(Default)]
pub(super) struct Section {
    pub(super) lines: Vec<Line>,
    pub(super) branches: Vec<Branch>,
    pub(super) functions: Vec<Function>,
    /// How many `FNDA` records have followed the order of the `FN` records.
    pub(super) calls_in_order: usize,
    other_calls: Vec<(CompactString, u64)>,
    /// The first line of each `FNL` index.
    leaders: BTreeMap<u32, u32>,
    pub(super) found: Option<u32>,
    pub(super) hit: Option<u32>,
}

impl Section {
    /// The function that the next `FNDA` is about, as long as they follow the order of the `FN`s.
    #[inline]
    pub(super) fn next_to_be_called(&mut self) -> Option<&mut Function> {
        self.functions.get_mut(self.calls_in_order).filter(|_| self.other_calls.is_empty())
    }

    fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.branches.is_empty() && self.functions.is_empty()
    }

    /// `DA:line,count[,checksum]`
    #[inline]
    fn line(&mut self, fields: &[u8]) -> Outcome {
        let (number, rest) = leading_number(fields)?;
        if number == 0 {
            return Some(Err(count::line_zero()));
        }
        let count = split_at(rest, b',').map_or(rest, |(count, _)| count);
        with_hits(count, |hits| self.lines.push(Line { number, hits }))
    }

    /// `BRDA:line,[e]block,branch,taken`, where the branch may be any text.
    #[inline(never)]
    fn branch(&mut self, fields: &[u8]) -> Outcome {
        // Node writes this for code that a source map does not lead back to a line.
        if fields.starts_with(b"undefined,") {
            return Some(Ok(()));
        }
        let (line, rest) = leading_number(fields)?;
        let (block, rest) = split_at(rest, b',')?;
        let flags = block.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        // gcovr 7 writes `None` for the block. Its branch still counts.
        let number = count::number(&block[flags..]);
        let block = number.unwrap_or(0);
        let comma = rest.iter().rposition(|&byte| byte == b',')?;
        let index = count::number(&rest[..comma]).unwrap_or_else(|| {
            let previous =
                self.branches.last().filter(|last| (last.line, last.block) == (line, block));
            previous.map_or(0, |previous| previous.index.saturating_add(1))
        });
        let mut push = |taken| self.branches.push(Branch { line, block, index, taken });
        if line == 0 {
            return Some(Err(count::line_zero()));
        }
        let outcome = match rest[comma + 1..].trim_ascii() {
            b"-" => {
                push(None);
                Some(Ok(()))
            }
            count => with_hits(count, |hits| push(Some(hits))),
        };
        number.and(outcome)
    }

    /// `FN:line,[end,]name`
    #[inline(never)]
    fn function(&mut self, fields: &[u8]) -> Outcome {
        if !fields.starts_with(b"undefined,") {
            let (line, rest) = leading_number(fields)?;
            let name = leading_number(rest).map_or(rest, |(_, name)| name);
            self.functions.push(Function { line, name: owned(name), hits: 0 });
        }
        Some(Ok(()))
    }

    /// `FNDA:count,name`
    #[inline(never)]
    fn calls(&mut self, fields: &[u8]) -> Outcome {
        let (count, name) = split_at(fields, b',')?;
        with_hits(count, |hits| match self.next_to_be_called() {
            Some(next) if next.name.as_bytes() == name => {
                next.hits = count::sum(next.hits, hits);
                self.calls_in_order += 1;
            }
            _ => self.other_calls.push((owned(name), hits)),
        })
    }

    /// `FNL:index,line[,end]`
    #[inline(never)]
    fn leader(&mut self, fields: &[u8]) -> Outcome {
        let (index, rest) = leading_number(fields)?;
        self.leaders
            .insert(index, count::number(split_at(rest, b',').map_or(rest, |(line, _)| line))?);
        Some(Ok(()))
    }

    /// `FNA:index,count,name`
    #[inline(never)]
    fn alias(&mut self, fields: &[u8]) -> Outcome {
        let (index, rest) = leading_number(fields)?;
        let (line, (count, name)) = (*self.leaders.get(&index)?, split_at(rest, b',')?);
        with_hits(count, |hits| self.functions.push(Function { line, name: owned(name), hits }))
    }

    #[inline(never)]
    fn finish(&mut self) -> FileCoverage {
        self.match_calls();
        // Appending gives each list its exact size and keeps the buffer.
        let mut file = FileCoverage::default();
        file.lines.append(&mut self.lines);
        file.branches.append(&mut self.branches);
        file.functions.append(&mut self.functions);
        let (found, hit) = (self.found.take(), self.hit.take());
        if file.lines.is_empty() {
            file.executable = found;
            file.stated =
                hit.zip(found).and_then(|(hit, found)| Ratio::new(hit.into(), found.into()));
        }
        self.calls_in_order = 0;
        self.leaders.clear();
        file
    }

    /// Gives the calls that came out of order to their functions. Namesakes take them in turn.
    #[inline(never)]
    fn match_calls(&mut self) {
        if self.other_calls.is_empty() {
            return;
        }
        let mut waiting = BTreeMap::<_, Vec<usize>>::new();
        for (index, function) in self.functions.iter().enumerate().rev() {
            let turns = waiting.entry(function.name.clone()).or_default();
            if index >= self.calls_in_order || turns.is_empty() {
                turns.push(index);
            }
        }
        for (name, hits) in self.other_calls.drain(..) {
            let Some(turns) = waiting.get_mut(&name) else { continue };
            let turn = if turns.len() > 1 { turns.pop() } else { turns.first().copied() };
            if let Some(function) = turn.and_then(|index| self.functions.get_mut(index)) {
                function.hits = count::sum(function.hits, hits);
            }
        }
    }
}

/// Keeps an item even when its count cannot be used: it is then not covered.
#[inline]
fn with_hits(count: &[u8], keep: impl FnOnce(u64)) -> Outcome {
    let hits = count::hits(count);
    keep(*hits.as_ref().unwrap_or(&0));
    Some(hits.map(drop))
}

#[inline]
fn leading_number(fields: &[u8]) -> Option<(u32, &[u8])> {
    let (number, rest) = split_at(fields, b',')?;
    Some((count::number(number)?, rest))
}

fn owned(name: &[u8]) -> CompactString {
    str::from_utf8(name).unwrap_or_default().into()
}
