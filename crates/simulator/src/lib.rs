//! Simulated fleets of air conditioners, VRF systems and chillers.
