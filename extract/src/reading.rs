//! What one sentence says, and the changes that keep its links and arguments in step.

use memlace_text::Status;

use crate::arguments::Argument;
use crate::links::Link;

/// What one sentence says, before its pronouns are resolved.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// In the order of the text, after the subject that is left out.
    pub arguments: Vec<Argument>,
    /// The network's include doubtful ones, until [`crate::links::keep_sure`].
    pub links: Vec<Link>,
    /// It opens a role play, a supposition or a quotation.
    pub pretends: bool,
}

impl Reading {
    /// Adds a link that is beyond doubt.
    pub fn state(&mut self, subject: Argument, predicate: &str, object: Argument, status: Status) {
        let subject = self.insert(subject);
        self.links.push(Link {
            subject,
            predicate: predicate.to_owned(),
            status,
            confidence: 1.0,
            ..Link::default()
        });
        let object = self.insert(object);
        self.links.last_mut().into_iter().for_each(|link| link.object = object);
    }

    /// The index of an argument. It takes the place of one with the same words and role.
    pub fn insert(&mut self, argument: Argument) -> usize {
        let is_same = |known: &Argument| {
            (&known.words, known.role(), known.is_date())
                == (&argument.words, argument.role(), argument.is_date())
                && (!known.words.is_empty()
                    || known.name().map(|it| &it.name) == argument.name().map(|it| &it.name))
        };
        if let Some(at) = self.arguments.iter().position(is_same) {
            self.arguments[at] = argument;
            return at;
        }
        let place = |argument: &Argument| (argument.words.start, argument.words.end);
        let at = self.arguments.partition_point(|known| place(known) <= place(&argument));
        self.arguments.insert(at, argument);
        self.renumber(|end| end + usize::from(end >= at));
        at
    }

    /// Takes out some arguments, with their links.
    pub fn remove(&mut self, goes: impl Fn(&Argument) -> bool) {
        let gone: Vec<_> = (0..self.arguments.len()).filter(|&at| goes(&self.arguments[at])).collect();
        self.links.retain(|link| !link.ends().iter().any(|end| gone.contains(end)));
        self.arguments.retain(|argument| !goes(argument));
        self.renumber(|end| end - gone.partition_point(|&at| at < end));
    }

    fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        for link in &mut self.links {
            [link.subject, link.object] = link.ends().map(&new);
        }
    }
}
