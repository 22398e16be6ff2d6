/// The end of a hop at which a call is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
    /// Both ends at once.
    InMemory,
}
