//! go_profile.
