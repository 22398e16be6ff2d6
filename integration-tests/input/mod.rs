//! Reading exports.
