//! What git knows about the project.
