//! JUnit and results.
