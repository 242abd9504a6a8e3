//! Most input is valid UTF-8 already. It is checked where it lies, and never copied.

use std::io::{self, BufRead, Read};

use encoding_rs::Encoding;

/// So much is checked at once, and is still in the processor's cache when it is read.
const STRETCH: usize = 64 << 10;

/// Gives its input, with U+FFFD for each sequence that is no character.
pub(super) struct Checked<R> {
    input: R,
    /// How much of the input's buffer is known to be valid.
    valid: usize,
    /// A character that two buffers share, or U+FFFD. It comes before the rest of the input.
    single: Vec<u8>,
}

impl<R: BufRead> Checked<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, valid: 0, single: Vec::new() }
    }

    /// Takes one sequence byte by byte. A byte that does not fit it starts the next.
    #[cold]
    fn take_single(&mut self) -> io::Result<()> {
        while let Some(&byte) = self.input.fill_buf()?.first() {
            self.single.push(byte);
            let fault = str::from_utf8(&self.single).err();
            let is_invalid = fault.is_some_and(|fault| fault.error_len().is_some());
            self.input.consume(usize::from(!is_invalid || self.single.len() == 1));
            if fault.is_none() {
                return Ok(());
            } else if is_invalid {
                break;
            }
        }
        self.single = "\u{fffd}".into();
        Ok(())
    }
}

impl<R: BufRead> BufRead for Checked<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.valid == 0 && self.single.is_empty() {
            let bytes = self.input.fill_buf()?;
            self.valid = Encoding::utf8_valid_up_to(bytes.get(..STRETCH).unwrap_or(bytes));
            if bytes.is_empty() {
                return Ok(&[]);
            } else if self.valid == 0 {
                self.take_single()?;
            }
        }
        if self.single.is_empty() {
            Ok(&self.input.fill_buf()?[..self.valid])
        } else {
            Ok(&self.single)
        }
    }

    fn consume(&mut self, amount: usize) {
        if self.single.is_empty() {
            self.valid -= amount;
            self.input.consume(amount);
        } else {
            self.single.drain(..amount);
        }
    }
}

impl<R: BufRead> Read for Checked<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(output)?;
        self.consume(length);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::*;

    #[test]
    fn faults_are_replaced_as_the_standard_library_does_wherever_a_buffer_ends() {
        let odd =
            b"a\xf0\x9f\x98\x80\xc3\xa9\xe2\x82x\xed\xa0\x80\xc0\xf0\x9f\xef\xbb\xbf\xf0\x9f\x98";
        for capacity in 1..=odd.len() {
            let checked = Checked::new(BufReader::with_capacity(capacity, &odd[..]));
            assert_eq!(
                io::read_to_string(checked).unwrap(),
                String::from_utf8_lossy(odd),
                "{capacity}"
            );
        }
    }
}
