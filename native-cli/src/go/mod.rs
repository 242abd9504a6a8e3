//! Runs Go into a bundle.
