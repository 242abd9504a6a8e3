//! From requirement to test to code.
