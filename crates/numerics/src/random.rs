use rand::SeedableRng;

/// A generator whose sequence is the same on every machine.
pub type Generator = rand_pcg::Pcg64Mcg;

/// The generator of one `stream` of a seed. Parallel tasks take a stream each, so their order does not matter.
pub fn seeded(seed: u64, stream: u64) -> Generator {
    /// 2⁶⁴ over the golden ratio, which sets the streams of neighbouring seeds far apart.
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    Generator::seed_from_u64(seed ^ stream.wrapping_mul(SPREAD))
}
