//! Cuts a stream into lines without ever holding more than one line's limit.
//!
//! Unlike `text::for_each_line`, it is pushed to by a running process, and goes on past a long line.

/// One line, without its line feed.
pub(super) struct Record<'a> {
    pub(super) number: u64,
    /// `None` if the line is longer than the limit.
    pub(super) bytes: Option<&'a [u8]>,
    /// False for a last line that has no line feed.
    pub(super) is_ended: bool,
}

pub(super) struct Framer {
    limit: usize,
    number: u64,
    /// The part of the current line that earlier pieces brought.
    unfinished: Vec<u8>,
    is_too_long: bool,
}

impl Framer {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, number: 0, unfinished: Vec::new(), is_too_long: false }
    }

    pub(super) fn feed(&mut self, bytes: &[u8], mut visit: impl FnMut(Record<'_>)) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            let line = &bytes[start..end];
            if self.is_between_lines() && line.len() <= self.limit {
                self.number += 1;
                visit(Record { number: self.number, bytes: Some(line), is_ended: true });
            } else {
                self.hold(line);
                self.release(true, &mut visit);
            }
            start = end + 1;
        }
        self.hold(&bytes[start..]);
    }

    pub(super) fn finish(&mut self, visit: impl FnOnce(Record<'_>)) {
        if !self.is_between_lines() {
            self.release(false, visit);
        }
    }

    /// How many bytes are set aside.
    #[cfg(test)]
    pub(super) fn capacity(&self) -> usize {
        self.unfinished.capacity()
    }

    fn is_between_lines(&self) -> bool {
        self.unfinished.is_empty() && !self.is_too_long
    }

    fn hold(&mut self, part: &[u8]) {
        let length = self.unfinished.len() + part.len();
        if self.is_too_long || length > self.limit {
            (self.is_too_long, self.unfinished) = (true, Vec::new());
            return;
        }
        if length > self.unfinished.capacity() {
            // Plain doubling would overshoot the limit.
            let capacity = length.saturating_mul(2).min(self.limit);
            self.unfinished.reserve_exact(capacity - self.unfinished.len());
        }
        self.unfinished.extend_from_slice(part);
    }

    fn release(&mut self, is_ended: bool, visit: impl FnOnce(Record<'_>)) {
        self.number += 1;
        let bytes = (!self.is_too_long).then_some(self.unfinished.as_slice());
        visit(Record { number: self.number, bytes, is_ended });
        self.unfinished.clear();
        self.is_too_long = false;
    }
}
