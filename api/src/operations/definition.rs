//! The macro that defines operations. From one entry it makes:
//!
//! - a blocking method, whose body is the entry's;
//! - an async method, if the entry is `public` and so part of the library;
//! - a constructor of [`Operation`](super::Operation), which asks the daemon for the same thing and
//!   carries the type of its reply.

/// Defines a group of operations. The methods take the arguments before `;` as `impl Into`, and those after it
/// as they are.
macro_rules! operations {
    ($operation:ident on $subject:ident, sent as Call::$group:ident($message:ident): $(
        $(#[$doc:meta])+
        $audience:ident $access:ident fn $name:ident($this:ident $(, $loose:ident: $loose_type:ty)* $(; $($exact:ident: $exact_type:ty),+)?) -> $reply:ty $body:block
    )+) => {
        impl $crate::blocking::$subject {$(
            super::definition::method!($audience blocking $(#[$doc])+
                fn $name(&self $(, $loose: impl Into<$loose_type>)* $($(, $exact: $exact_type)+)?) -> Result<$reply> {
                    let $this = self;
                    if super::Access::$access == super::Access::Writes {
                        self.prepare_to_write()?;
                    }
                    $(let $loose: $loose_type = $loose.into();)*
                    $body
                }
            );
        )+}

        impl $crate::$subject {$(
            super::definition::method!($audience asynchronous $(#[$doc])+
                fn $name(&self $(, $loose: impl Into<$loose_type>)* $($(, $exact: $exact_type)+)?) -> Result<$reply> {
                    let subject = self.0.clone();
                    $(let $loose: $loose_type = $loose.into();)*
                    $crate::asynchronous::unblock(move || subject.$name($($loose,)* $($($exact),+)?)).await
                }
            );
        )+}

        $(impl super::$operation<$reply> {
            $(#[$doc])+
            pub fn $name($($loose: $loose_type,)* $($($exact: $exact_type),+)?) -> Self {
                Self::new(super::Call::$group(Box::new($message::$name { $($loose,)* $($($exact),+)? })))
            }
        })+

        /// One of this file's operations with its arguments, as it travels to the daemon.
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        #[expect(non_camel_case_types, reason = "each variant has the name of its method")]
        #[allow(clippy::large_enum_variant, reason = "`Call` boxes the whole message")]
        pub enum $message {
            $($name { $($loose: $loose_type,)* $($($exact: $exact_type),+)? },)+
        }

        impl $message {
            pub(super) fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)+
                }
            }

            pub(super) fn access(&self) -> super::Access {
                match self {
                    $(Self::$name { .. } => super::Access::$access,)+
                }
            }

            /// Carries it out, and gives its reply as JSON.
            pub(super) fn run(self, subject: &$crate::blocking::$subject) -> Result<Box<serde_json::value::RawValue>> {
                match self {$(
                    Self::$name { $($loose,)* $($($exact),+)? } => super::json(subject.$name($($loose,)* $($($exact),+)?)?),
                )+}
            }
        }
    };
}

/// Gives a method its visibility. Internal operations are only ever called through the daemon, which blocks.
macro_rules! method {
    (public blocking $(#[$doc:meta])+ fn $($rest:tt)+) => { $(#[$doc])+ pub fn $($rest)+ };
    (public asynchronous $(#[$doc:meta])+ fn $($rest:tt)+) => { $(#[$doc])+ pub async fn $($rest)+ };
    (internal blocking $(#[$doc:meta])+ fn $($rest:tt)+) => { $(#[$doc])+ pub(crate) fn $($rest)+ };
    (internal asynchronous $($rest:tt)+) => {};
}

pub(super) use {method, operations};
