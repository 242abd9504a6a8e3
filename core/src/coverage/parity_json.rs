//! parity_json.
