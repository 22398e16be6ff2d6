use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the caller can do about an error. It decides the gRPC status and the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The data or a setting is wrong, and the same call will fail again.
    InvalidInput,
    NotFound,
    /// The input is sound but does not fit the model or state that it was sent with.
    FailedPrecondition,
    /// The server is full; a later call may succeed.
    Overloaded,
    Cancelled,
    DeadlineExceeded,
    Unauthenticated,
    PermissionDenied,
    /// A service or the store could not be reached; a later call may succeed.
    Unavailable,
    /// Stored bytes do not match their digest or format.
    Damaged,
    Internal,
}

/// A failure, worded for the person who has to fix it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    field: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), field: None }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn precondition(message: impl Display) -> Self {
        Self::new(ErrorKind::FailedPrecondition, message)
    }

    pub fn damaged(message: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Names the request field at fault, for `google.rpc.BadRequest`.
    #[must_use]
    pub fn on_field(mut self, field: impl Into<String>) -> Self {
        self.field = Some(field.into());
        self
    }

    /// Puts the file, unit or model that the error is about before its message.
    #[must_use]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// Whether the caller has to change the input or the settings.
    pub fn is_bad_input(&self) -> bool {
        matches!(self.kind, ErrorKind::InvalidInput | ErrorKind::NotFound | ErrorKind::FailedPrecondition)
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind, ErrorKind::Overloaded | ErrorKind::Unavailable)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        match error.kind() {
            NotFound => Self::not_found(error),
            InvalidData | InvalidInput | InvalidFilename | IsADirectory | NotADirectory | AlreadyExists
            | UnexpectedEof => Self::invalid(error),
            _ => Self::internal(error),
        }
    }
}
