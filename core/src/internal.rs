//! What only the `parity` command and the npm package need. It may change in any release.
