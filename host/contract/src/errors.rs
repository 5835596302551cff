//! The contract's errors in words.

use std::error::Error;
use std::fmt::{self, Display};

use crate::charts::ChartError;
use crate::document_types::DocumentError;
use crate::machines::MachineError;
use crate::profile_reports::ProfileError;
use crate::roast_plans::PlanError;
use crate::roast_sessions::RoasterError;
use crate::roasts::LogError;
use crate::shot_runs::ModelError;
use crate::shots::FormatError;

/// Makes each an error that displays its `message`, so that `?` can carry it to a person.
macro_rules! errors {
    ($($error:ty),*) => {$(
        impl Display for $error {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.message().fmt(formatter)
            }
        }

        impl Error for $error {}
    )*};
}

errors!(
    DocumentError,
    ChartError,
    FormatError,
    LogError,
    MachineError,
    ModelError,
    PlanError,
    ProfileError,
    RoasterError
);

impl ChartError {
    pub fn message(&self) -> &str {
        let (Self::NothingToDraw(message) | Self::TooMany(message)) = self;
        message
    }
}

impl FormatError {
    pub fn message(&self) -> &str {
        let (Self::Unrecognised(message)
        | Self::UnsupportedLayout(message)
        | Self::WebPage(message)
        | Self::InProgress(message)
        | Self::NoSamples(message)
        | Self::Malformed(message)) = self;
        message
    }
}

impl LogError {
    pub fn message(&self) -> &str {
        let (Self::Unrecognised(message)
        | Self::NoSamples(message)
        | Self::Malformed(message)
        | Self::TooLarge(message)) = self;
        message
    }
}

impl MachineError {
    pub fn message(&self) -> &str {
        match self {
            Self::Changed(_) => "The profile has changed since it was read.",
            Self::Misconfigured(message)
            | Self::Unreachable(message)
            | Self::Timeout(message)
            | Self::Interrupted(message)
            | Self::Device(message)
            | Self::ShotNotFound(message)
            | Self::ProfileNotFound(message)
            | Self::Invalid(message)
            | Self::Refused(message)
            | Self::Storage(message) => message,
        }
    }

    /// The audit log's word for a write that ended in this.
    pub fn verdict(&self) -> String {
        let word = match self {
            Self::Timeout(_) | Self::Interrupted(_) | Self::Unreachable(_) | Self::Device(_) => "fail",
            _ => "reject",
        };
        format!("{word}: {}", self.message())
    }

    /// A failure of the machine or the link with other words. A refusal stays as it is.
    pub fn worded(self, words: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Unreachable(why) => Self::Unreachable(words(&why)),
            Self::Timeout(why) => Self::Timeout(words(&why)),
            Self::Interrupted(why) => Self::Interrupted(words(&why)),
            Self::Device(why) => Self::Device(words(&why)),
            refusal => refusal,
        }
    }
}

impl ModelError {
    pub fn message(&self) -> &str {
        let (Self::Invalid(message) | Self::CannotTell(message)) = self;
        message
    }
}

impl PlanError {
    pub fn message(&self) -> String {
        match self {
            Self::Invalid(why) => why.clone(),
            Self::TooHot(why) => format!("The plan is unsafe. {why}"),
            Self::OutOfReach(why) => format!("The plan is unreachable. {why}"),
        }
    }
}

impl ProfileError {
    pub fn message(&self) -> String {
        match self {
            Self::Unreadable(message) | Self::UnsupportedFormat(message) => message.clone(),
            Self::Invalid(problems) => problems
                .iter()
                .map(|problem| format!("{} ({})", problem.message, problem.field))
                .collect::<Vec<_>>()
                .join("\n"),
        }
    }
}

impl RoasterError {
    pub fn message(&self) -> &str {
        let (Self::NoSession(message) | Self::Rejected(message) | Self::Unavailable(message) | Self::Storage(message)) =
            self;
        message
    }

    pub fn unavailable(error: impl Display) -> Self {
        Self::Unavailable(format!("{error:#}"))
    }

    pub fn storage(error: impl Display) -> Self {
        Self::Storage(format!("{error:#}"))
    }
}

impl DocumentError {
    pub fn message(&self) -> &str {
        match self {
            Self::NotFound => "there is no such file",
            Self::BadName => "it is not the plain name of a Markdown file",
            Self::NotAFile => "it is not a plain file",
            Self::NotText => "it is not UTF-8",
            Self::TooLarge => "it is too large",
            Self::TooMany => "there are too many files",
            Self::Busy => "the folder is locked",
            Self::Storage(cause) => cause,
        }
    }
}

impl From<std::io::Error> for DocumentError {
    fn from(error: std::io::Error) -> Self {
        Self::Storage(error.to_string())
    }
}
