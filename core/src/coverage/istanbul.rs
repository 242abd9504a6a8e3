//! istanbul.
