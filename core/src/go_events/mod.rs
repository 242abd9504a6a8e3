//! The events of `go test -json`.
