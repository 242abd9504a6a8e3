pub(crate) mod schemas;
pub(crate) mod viewer;
