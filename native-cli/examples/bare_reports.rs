//! The floor that `parity check` is measured against: serde_json over a folder of reports, keeping nothing.

use std::borrow::Cow;
use std::error::Error;
use std::{env, fs};

use serde::Deserialize;

#[derive(Deserialize)]
struct Report<'a> {
    #[serde(borrow)]
    files: Vec<Entry<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow, rename = "path")]
    _path: Cow<'a, str>,
    covered_lines: Vec<u32>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut lines = 0;
    for file in fs::read_dir(env::args_os().nth(1).ok_or("usage: bare_reports FOLDER")?)? {
        let bytes = fs::read(file?.path())?;
        let report: Report<'_> = serde_json::from_slice(&bytes)?;
        lines += report.files.iter().map(|entry| entry.covered_lines.len()).sum::<usize>();
    }
    println!("{lines}");
    Ok(())
}
