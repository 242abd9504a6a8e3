//! coveragepy.
