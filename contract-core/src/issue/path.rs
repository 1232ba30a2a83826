//! Where in a JSON value an issue or a repair is.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::shape::{MASK, Place, Secrets, Shape, pointer_step};

/// A place in a JSON value. It displays and serialises as a JSON Pointer, such as `/files/0/path`.
///
/// A key longer than 1,024 bytes is cut there and ends in `…`.
///
/// ```
/// use contract_core::{Contract, PathSegment};
///
/// #[derive(Contract, Debug)]
/// struct Batch { sizes: Vec<u8> }
///
/// let invalid = Batch::from_json(r#"{"sizes": [1, 300]}"#).unwrap_err();
/// let path = invalid.issues()[0].path();
/// assert_eq!(path.to_string(), "/sizes/1");
/// assert_eq!(path.segments(), [PathSegment::Key("sizes"), PathSegment::Index(1)]);
/// ```
#[doc(alias = "loc", alias = "pointer", alias = "instance_path")]
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path {
    /// Shared, so that many paths under one parent cost no more than their last steps.
    parent: Option<Arc<Path>>,
    last: Option<Segment>,
}

/// One step of a [`Path`]. It displays as the key or the index, with nothing escaped.
///
/// ```
/// use contract_core::{Contract, PathSegment};
///
/// let invalid = Vec::<bool>::from_json("[true, 7]").unwrap_err();
/// assert_eq!(invalid.issues()[0].path().segments(), [PathSegment::Index(1)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathSegment<'a> {
    /// The key of an object's entry.
    Key(&'a str),
    /// The index of an array's item.
    Index(usize),
}

impl PathSegment<'_> {
    pub(crate) fn text(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for PathSegment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Index(index) => index.fmt(f),
        }
    }
}

/// A [`PathSegment`] as a path stores it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Key(Arc<str>),
    Index(usize),
}

impl Segment {
    const LONGEST: usize = 1024;

    fn borrowed(&self) -> PathSegment<'_> {
        match self {
            Self::Key(key) => PathSegment::Key(key),
            Self::Index(index) => PathSegment::Index(*index),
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
    /// The JSON Pointer and the shapes of the object that holds the key at this path, and that key.
    pub(crate) fn locate_key(&self, root: &Shape) -> Option<(String, Place, String)> {
        let segments = self.segments();
        let (key, steps) = segments.split_last()?;
        let (mut pointer, mut place) = (String::new(), Place::of(root));
        for step in steps {
            pointer.extend(["/", &pointer_step(&step.text())]);
            place = match *step {
                PathSegment::Key(key) => place.entry(key),
                PathSegment::Index(index) => place.item(index),
            };
        }
        Some((pointer, place, key.text()))
    }

    pub(crate) fn under(parent: Option<Arc<Self>>, last: Segment) -> Self {
        Self {
            parent,
            last: Some(last),
        }
    }

    pub(crate) fn of(segments: impl IntoIterator<Item = Segment>) -> Self {
        let below = |path: Self, last| Self::under((!path.is_root()).then(|| path.into()), last);
        segments.into_iter().fold(Self::default(), below)
    }

    /// The keys and indices that lead here from the root.
    pub fn segments(&self) -> Vec<PathSegment<'_>> {
        self.map_segments(Segment::borrowed)
    }

    pub(crate) fn owned_segments(&self) -> Vec<Segment> {
        self.map_segments(Segment::clone)
    }

    fn map_segments<'p, T>(&'p self, convert: impl Fn(&'p Segment) -> T) -> Vec<T> {
        let upwards = std::iter::successors(Some(self), |path| path.parent.as_deref());
        let mut segments = upwards
            .filter_map(|path| path.last.as_ref().map(&convert))
            .collect::<Vec<_>>();
        segments.reverse();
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
