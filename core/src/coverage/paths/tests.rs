//! Where recorded paths end up.
