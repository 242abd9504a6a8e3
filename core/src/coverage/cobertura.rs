//! cobertura.
