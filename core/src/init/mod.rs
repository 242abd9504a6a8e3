//! A first config.
