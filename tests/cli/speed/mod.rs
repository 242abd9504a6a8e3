//! Jobs, the cache, `parity affected` and shards.

mod affected;
mod built_in;
mod cache;
mod differential;
mod doubt;
mod functions;
mod jobs;
mod paths;
pub mod projects;
mod shards;
mod sketch;
