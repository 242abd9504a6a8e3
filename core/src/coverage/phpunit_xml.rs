//! phpunit_xml.
