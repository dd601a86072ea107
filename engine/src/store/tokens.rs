//! Tokens for the HTTP doors. The ledger keeps only their hashes.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Store, check_namespace};
use crate::ledger::Reader;
use crate::memory::check_label;
use crate::time::{self, Time};
use crate::{Error, ErrorKind, Result};

/// Starts the name of each token's entry among the store's own values.
const ENTRY: &str = "token ";

/// What a caller may do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The namespaces that it reaches; `None` for all.
    pub namespaces: Option<Vec<String>>,
    /// It may change them too.
    pub write: bool,
}

impl Scope {
    /// Everything.
    pub const FULL: Self = Self { namespaces: None, write: true };

    /// Whether it reaches a namespace.
    pub fn reaches(&self, namespace: &str) -> bool {
        self.namespaces.as_ref().is_none_or(|reached| reached.iter().any(|name| name == namespace))
    }

    /// The same, with no namespace but this one.
    pub fn pinned_to(&self, namespace: &str) -> Self {
        let left = self.reaches(namespace).then(|| namespace.to_owned());
        Self { namespaces: Some(left.into_iter().collect()), write: self.write }
    }

    /// Refuses what it may not do. The message is the same whether or not the namespace exists.
    pub fn check(&self, namespace: &str, writes: bool) -> Result<()> {
        let problem = match self.namespaces.as_deref() {
            Some([]) => {
                "this token and this server have no namespace in common; use another token".to_owned()
            }
            Some(reached) if !self.reaches(namespace) => {
                format!("that namespace is out of reach; use one of {reached:?}, or name none")
            }
            _ if writes && !self.write => {
                "this token may only read; make another with `memlace token create --write`".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Forbidden, problem))
    }
}

/// A token, less its secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// Unique within the store.
    pub name: String,
    /// What it allows.
    #[serde(flatten)]
    pub scope: Scope,
    /// When it was made.
    pub created_at: Time,
}

/// A secret has 244 random bits, so a fast hash is enough.
fn entry_of(secret: &str) -> String {
    format!("{ENTRY}{:x}", Sha256::digest(secret))
}

fn parse(json: &str) -> Result<Token> {
    serde_json::from_str(json).map_err(|error| {
        Error::new(ErrorKind::Storage, format!("a token's record is damaged ({error}); restore a backup"))
    })
}

fn entries(reader: &dyn Reader) -> Result<Vec<(String, Token)>> {
    reader.metas(ENTRY)?.into_iter().map(|(entry, json)| Ok((entry, parse(&json)?))).collect()
}

impl Store {
    /// Makes a token, and returns it with its secret, which cannot be had again.
    pub fn create_token(&self, name: Option<String>, scope: Scope) -> Result<(Token, String)> {
        let random = || uuid::Uuid::new_v4().simple().to_string();
        let name = name.unwrap_or_else(|| format!("t_{}", &random()[..8]));
        check_label("token's name", &name)?;
        scope.namespaces.iter().flatten().try_for_each(|namespace| check_namespace(namespace))?;
        let mut writer = self.ledger.write()?;
        if entries(&*writer)?.iter().any(|(_, token)| token.name == name) {
            return Err(Error::invalid(format!(
                "a token is called {name:?} already; revoke it, or choose another name"
            )));
        }
        let (token, secret) =
            (Token { name, scope, created_at: time::now() }, format!("mlt_{}{}", random(), random()));
        writer.set_meta(&entry_of(&secret), &serde_json::json!(token).to_string())?;
        writer.commit().map(|()| (token, secret))
    }

    /// The tokens, the oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let mut tokens: Vec<_> =
            entries(&*self.ledger.read()?)?.into_iter().map(|(_, token)| token).collect();
        tokens.sort_by_key(|token| token.created_at);
        Ok(tokens)
    }

    /// The token that has this secret.
    pub fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        self.ledger.read()?.meta(&entry_of(secret))?.as_deref().map(parse).transpose()
    }

    /// Ends the token that has this name or this secret.
    pub fn revoke_token(&self, name_or_secret: &str) -> Result<Token> {
        let mut writer = self.ledger.write()?;
        let is_meant = |(entry, token): &(String, Token)| {
            token.name == name_or_secret || *entry == entry_of(name_or_secret)
        };
        let unknown = || Error::not_found("no token has that name; `memlace token list` shows them");
        let (entry, token) = entries(&*writer)?.into_iter().find(is_meant).ok_or_else(unknown)?;
        writer.remove_meta(&entry)?;
        writer.commit().map(|()| token)
    }
}
