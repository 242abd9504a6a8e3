//! Artifacts named on the command line.
