//! Where the statements of a Go source are. The binary parses it, and core decides from this.

use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub struct GoSyntax {
    pub statements: Vec<GoStatement>,
    /// Each line that has code, without the comment at its end. It is `None` for a line of a
    /// string that spans several, in which nothing is a comment.
    pub code: BTreeMap<u32, Option<String>>,
}

/// A statement, or the head of a `case` or `default` clause.
#[derive(Debug)]
pub struct GoStatement {
    /// The line and the column in bytes, from 1 as in a profile. For a clause it is just after
    /// the colon, where Go starts the clause's block.
    pub start: (u32, u32),
    pub is_clause: bool,
    /// The lines that hold its own code, in order, without those of the statements inside it.
    pub lines: Vec<u32>,
}
