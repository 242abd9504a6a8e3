//! Where runs are stored.
