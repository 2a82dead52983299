//! The one error type.

/// A refusal, with a message that names the argument, what came and what was expected.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    InvalidArgument(String),
    NonFinite(String),
    OutOfRange(String),
    TooManyNeighbors(String),
    TooLarge(String),
    GpuLost(String),
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The `code` and `message` of the `NhoodError` that this becomes.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::InvalidArgument(message) => ("INVALID_ARGUMENT", message),
            Self::NonFinite(message) => ("NON_FINITE", message),
            Self::OutOfRange(message) => ("OUT_OF_RANGE", message),
            Self::TooManyNeighbors(message) => ("TOO_MANY_NEIGHBORS", message),
            Self::TooLarge(message) => ("TOO_LARGE", message),
            Self::GpuLost(message) => ("GPU_LOST", message),
            Self::Internal(message) => ("INTERNAL", message),
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.parts().1)
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`] variant and a formatted message.
macro_rules! fail {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::error::Error::$variant(format!($($message)+)))
    };
}
pub(crate) use fail;
