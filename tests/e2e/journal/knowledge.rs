//! The guides, skills and instructions.
