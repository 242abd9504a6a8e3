//! Jobs, the cache, `parity affected` and shards.

mod affected;
mod cache;
mod differential;
mod doubt;
mod jobs;
mod paths;
mod projects;
mod shards;
mod sketch;
