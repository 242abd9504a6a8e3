//! The layout of a stored run.
