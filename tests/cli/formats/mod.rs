//! `convert` and `validate`.

mod cases;
mod codes;
mod consumers;
mod convert;
mod field;
mod generated;
mod limits;
pub mod schemas;
mod validate;

const LCOV: &str = "SF:src/a.js\nDA:1,3\nDA:2,0\nend_of_record\n";

/// The same run as [`LCOV`].
const COBERTURA: &str = r#"<coverage line-rate="0.5"><packages><package><classes>
<class filename="src/a.js"><lines><line number="1" hits="3"/><line number="2" hits="0"/></lines>
</class></classes></package></packages></coverage>"#;
