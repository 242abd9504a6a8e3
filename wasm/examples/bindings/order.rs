//! Puts similar functions of a module next to each other, which makes it 8% smaller when gzipped.
//!
//! Rust repeats generic code for each type, and gzip sees a repeat only within 32 KiB.

use std::cmp::Reverse;
use std::convert::Infallible;
use std::error::Error;

use rustc_hash::FxHashMap;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

/// Functions are compared by the runs of so many bytes that they share.
const RUN: usize = 6;
/// A run that more functions have is within gzip's reach in any order.
const COMMON: usize = 300;
/// How many bytes on a function's likeness to an earlier one has lost most of its worth.
const REACH: f64 = 10_000.0;
/// A call to a function with a lower index takes a byte less.
const SHORT_INDEXES: usize = 128;

type Outcome<T = ()> = Result<T, reencode::Error>;

pub(crate) fn reorder(module: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imports, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imports += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let mut calls = Calls(vec![0; imports + bodies.len()]);
    calls.parse_core_module(&mut Module::new(), Parser::new(0), module)?;
    let mut most_called = Vec::from_iter(0..bodies.len());
    most_called.sort_by_key(|function| Reverse(calls.0[imports + function]));
    most_called.truncate(SHORT_INDEXES.saturating_sub(imports));

    let order = by_likeness(&bodies, most_called);
    let mut indexes = Vec::from_iter(0..imports + bodies.len());
    for (new, old) in order.iter().enumerate() {
        indexes[imports + old] = imports + new;
    }
    let mut reordered = Module::new();
    Reordering { order, indexes }.parse_core_module(&mut reordered, Parser::new(0), module)?;
    Ok(reordered.finish())
}

/// Goes on from the `first` functions, each time with the one that is most like the last few.
fn by_likeness(bodies: &[&[u8]], first: Vec<usize>) -> Vec<usize> {
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    for (function, body) in bodies.iter().enumerate() {
        for run in body.windows(RUN) {
            let holders = holders.entry(run).or_default();
            holders.extend(Some(function).filter(|function| holders.last() != Some(function)));
        }
    }
    let mut shared = vec![Vec::new(); bodies.len()];
    for holders in holders.values().filter(|holders| (2..=COMMON).contains(&holders.len())) {
        holders.iter().for_each(|&function| shared[function].push(holders));
    }
    let sizes = Vec::from_iter(bodies.iter().map(|body| (body.len() as f64).sqrt()));
    let mut waiting =
        Vec::from_iter((0..bodies.len()).filter(|function| !first.contains(function)));
    let (mut order, mut likeness) = (first, vec![0.0; bodies.len()]);
    while !waiting.is_empty() {
        let last = order.last().copied().unwrap_or_default();
        // Whole numbers add up to the same in any order, so the hash's order does not show.
        let mut gains = vec![0_u64; bodies.len()];
        for holders in &shared[last] {
            let gain = (1_000_000 / holders.len() as u64).isqrt();
            holders.iter().for_each(|&function| gains[function] += gain);
        }
        let fade = 1.0 / (1.0 + bodies[last].len() as f64 / REACH / 2.0);
        let mut best = (0, -1.0);
        for (place, &function) in waiting.iter().enumerate() {
            likeness[function] = (likeness[function] * fade + gains[function] as f64) * fade;
            if likeness[function] / sizes[function] > best.1 {
                best = (place, likeness[function] / sizes[function]);
            }
        }
        order.push(waiting.remove(best.0));
    }
    order
}

/// How often each function is referred to.
struct Calls(Vec<usize>);

impl Reencode for Calls {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Outcome<u32> {
        self.0[function as usize] += 1;
        Ok(function)
    }
}

struct Reordering {
    /// The old positions of the module's own functions, in their new order.
    order: Vec<usize>,
    /// The new index for each old one. Imports come first, and stay.
    indexes: Vec<usize>,
}

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Outcome<u32> {
        Ok(self.indexes[function as usize] as u32)
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Outcome {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &old in &self.order {
            functions.function(types[old]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Outcome {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|old| self.parse_function_body(code, bodies[old].clone()))
    }
}
