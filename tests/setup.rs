//! `memlace setup`, and the hooks that it installs.
