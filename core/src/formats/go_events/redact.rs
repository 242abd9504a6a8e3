//! Keeps secrets out of what people are shown.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use super::visible::Visible;
use crate::Diagnostic;
use crate::formats::results::Output;

const MASK: &str = "[REDACTED]";
const WITHHELD: &str = "[Withheld, since a secret that is cut in two cannot be redacted.]\n";
/// What a report has in the place of a secret.
pub(crate) const STAND_INS: [&str; 2] = [MASK, WITHHELD.trim_ascii_end()];

type Find = dyn Fn(&str) -> Vec<Range<usize>>;

/// Masks secrets. The default knows of none.
#[derive(Clone, Default)]
pub struct Redactor(Option<Rc<Find>>);

impl Redactor {
    /// `find` gives the places of the secrets in a text. They may overlap, and be in any order.
    pub fn new(find: impl Fn(&str) -> Vec<Range<usize>> + 'static) -> Self {
        Self(Some(Rc::new(find)))
    }

    #[doc(hidden)]
    pub fn is_active(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.secrets(text).as_slice() {
            [] => text.into(),
            secrets => mask(text, 0..text.len(), secrets).into(),
        }
    }

    pub(crate) fn replace<T: AsRef<str> + From<String>>(&self, text: &mut T) {
        if let Cow::Owned(masked) = self.text(text.as_ref()) {
            *text = masked.into();
        }
    }

    /// The words of a command, where one secret may span several, as `-token abc` does.
    pub(crate) fn words(&self, words: &[String]) -> Vec<String> {
        let line = words.join(" ");
        let (secrets, mut next) = (self.secrets(&line), 0);
        let masked = |word: &String| {
            let place = next..next + word.len();
            next = place.end + 1;
            // A pattern may also be anchored to the ends of one word.
            let shift = |own: Range<usize>| own.start + place.start..own.end + place.start;
            let own = self.secrets(word).into_iter().map(shift);
            mask(&line, place.clone(), &merged(own.chain(secrets.iter().cloned()).collect()))
        };
        words.iter().map(masked).collect()
    }

    /// Output is masked only once it is whole, since Go may split a secret over two events.
    pub(crate) fn output(&self, output: &mut Output) {
        if self.is_active() && output.clipped && !output.stdout.is_empty() {
            output.stdout = WITHHELD.into();
        } else {
            self.replace(&mut output.stdout);
        }
    }

    pub fn diagnostic(&self, mut problem: Diagnostic) -> Diagnostic {
        let optional = problem.file.iter_mut().chain(&mut problem.help);
        optional.chain([&mut problem.message]).for_each(|text| self.replace(text));
        problem
    }

    /// A colour code inside a secret hides it from a pattern, and not from a reader.
    fn secrets(&self, text: &str) -> Vec<Range<usize>> {
        let Some(find) = &self.0 else { return Vec::new() };
        let mut places = find(text);
        if let Some(visible) = Visible::of(text) {
            let found = merged(find(&visible.text));
            places.extend(found.into_iter().map(|place| visible.origin(place)));
        }
        merged(places)
    }
}

fn merged(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.retain(|place| !place.is_empty());
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    places
}

/// One part of `text`, with each of the sorted `secrets` that reaches into it masked.
fn mask(text: &str, part: Range<usize>, secrets: &[Range<usize>]) -> String {
    let (mut masked, mut at) = (String::new(), part.start);
    for secret in secrets.iter().filter(|secret| secret.end > part.start && secret.start < part.end)
    {
        masked.extend([text.get(at..secret.start).unwrap_or_default(), MASK]);
        at = secret.end;
    }
    masked + text.get(at..part.end).unwrap_or_default()
}
