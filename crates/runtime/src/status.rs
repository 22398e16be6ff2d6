//! The one place where errors become gRPC statuses, and back.

use subcool_core::{Error, ErrorKind, Result};
use tonic::{Code, Response, Status};
use tonic_types::{ErrorDetails, StatusExt};

const CODES: [(ErrorKind, Code); 11] = [
    (ErrorKind::InvalidInput, Code::InvalidArgument),
    (ErrorKind::NotFound, Code::NotFound),
    (ErrorKind::FailedPrecondition, Code::FailedPrecondition),
    (ErrorKind::Overloaded, Code::ResourceExhausted),
    (ErrorKind::Cancelled, Code::Cancelled),
    (ErrorKind::DeadlineExceeded, Code::DeadlineExceeded),
    (ErrorKind::Unauthenticated, Code::Unauthenticated),
    (ErrorKind::PermissionDenied, Code::PermissionDenied),
    (ErrorKind::Unavailable, Code::Unavailable),
    (ErrorKind::Damaged, Code::DataLoss),
    (ErrorKind::Internal, Code::Internal),
];

/// A status travels in headers, which peers cap at 8 KiB, and its text is sent twice and percent-encoded.
const MAX_MESSAGE_BYTES: usize = 1200;

pub fn to_status(error: Error) -> Status {
    let code = CODES.iter().find(|(kind, _)| *kind == error.kind()).map_or(Code::Internal, |(_, code)| *code);
    let mut message = error.to_string();
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    match error.field() {
        Some(field) => {
            Status::with_error_details(code, &message, ErrorDetails::with_bad_request_violation(field, &message))
        }
        None => Status::new(code, message),
    }
}

pub fn from_status(status: Status) -> Error {
    let kind = match status.code() {
        // tonic's code for a message over the size limit.
        Code::OutOfRange => ErrorKind::InvalidInput,
        // An upload that its sender broke off.
        Code::Aborted => ErrorKind::Cancelled,
        other => CODES.iter().find(|(_, code)| *code == other).map_or(ErrorKind::Internal, |(kind, _)| *kind),
    };
    let error = Error::new(kind, status.message());
    match status.get_details_bad_request().and_then(|details| details.field_violations.into_iter().next()) {
        Some(violation) => error.on_field(violation.field),
        None => error,
    }
}

/// A unary handler's result, as tonic wants it.
pub fn respond<T>(result: Result<T>) -> Result<Response<T>, Status> {
    result.map(Response::new).map_err(to_status)
}

/// A call's outcome, as the rest of the product wants it.
pub fn answer<T>(outcome: Result<Response<T>, Status>) -> Result<T> {
    outcome.map(Response::into_inner).map_err(from_status)
}
