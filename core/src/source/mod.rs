//! What the text and the path of a source or a test say about it.

pub(crate) mod cases;
pub(crate) mod comments;
pub(crate) mod declarations;
pub(crate) mod go_module;
pub(crate) mod go_statements;
pub(crate) mod go_tests;
pub(crate) mod helpers;
pub(crate) mod imports;
pub(crate) mod jvm_package;
pub(crate) mod language;
pub(crate) mod loading;
pub(crate) mod outline;
pub(crate) mod php_links;
pub(crate) mod pragmas;
pub(crate) mod resolved_imports;
pub(crate) mod rust_tests;
pub(crate) mod sites;
pub(crate) mod skeleton;
pub(crate) mod test_filter;
pub(crate) mod test_heads;
pub(crate) mod test_names;
