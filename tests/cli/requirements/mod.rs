//! `ingest`, `files` and `trace`.
