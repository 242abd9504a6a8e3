//! Tests that span the text and XML formats.

mod dialects;
mod properties;

use std::io::BufRead;

use super::recording::Recording;
use crate::{Diagnostic, Problems};

type Read = fn(&mut dyn BufRead, &mut Problems) -> Result<Recording, Diagnostic>;
