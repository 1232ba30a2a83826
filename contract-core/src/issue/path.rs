use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::shape::{MASK, Secrets, pointer_step};

/// A place in a JSON value. It displays and serialises as a JSON Pointer, such as `/files/0/path`.
///
/// A key longer than 1,024 bytes is cut there and ends in `…`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path {
    /// Shared, so that many paths under one parent cost no more than their last steps.
    parent: Option<Arc<Path>>,
    last: Option<Segment>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Key(Arc<str>),
    Index(usize),
}

impl Segment {
    const LONGEST: usize = 1024;

    pub fn text(&self) -> String {
        match self {
            Self::Key(key) => key.to_string(),
            Self::Index(index) => index.to_string(),
        }
    }

    pub fn masked(self, secrets: &Secrets) -> Self {
        match self {
            Self::Key(key) if secrets.contains(&key) => Self::key(MASK),
            other => other,
        }
    }

    pub fn key(key: &str) -> Self {
        if key.len() <= Self::LONGEST {
            return Self::Key(key.into());
        }
        let kept = key
            .char_indices()
            .take_while(|(at, _)| *at < Self::LONGEST)
            .map(|(_, c)| c);
        Self::Key(kept.chain(['…']).collect::<String>().into())
    }
}

impl Path {
    pub(crate) fn under(parent: Option<Arc<Self>>, last: Segment) -> Self {
        Self {
            parent,
            last: Some(last),
        }
    }

    /// The steps from the root.
    pub(crate) fn segments(&self) -> Vec<Segment> {
        let mut segments = self
            .parent
            .as_deref()
            .map(Self::segments)
            .unwrap_or_default();
        segments.extend(self.last.clone());
        segments
    }

    /// This path with each key that is one of `secrets` masked.
    pub(crate) fn masked(&self, secrets: &Secrets) -> Self {
        Self {
            parent: self.parent.as_ref().map(|path| path.masked(secrets).into()),
            last: self.last.clone().map(|segment| segment.masked(secrets)),
        }
    }

    /// Whether this is the whole value.
    pub fn is_root(&self) -> bool {
        self.last.is_none()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = &self.parent {
            write!(f, "{parent}")?;
        }
        match &self.last {
            None => Ok(()),
            Some(Segment::Index(index)) => write!(f, "/{index}"),
            Some(Segment::Key(key)) => write!(f, "/{}", pointer_step(key)),
        }
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
