//! Runs a manifest's units through the gateway, one result per unit.
