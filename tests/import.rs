//! Importing files of every format.
