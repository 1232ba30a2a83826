//! What may be said of an output that is withheld: where it breaks which rule, and none of its data.

use serde_json::Value;

use crate::issue::{Code, Invalid, Path, PathSegment, Segment};
use crate::shape::{NodeKind, Place, Secrets, Shape};

/// The issues of `output`, with nothing quoted from it.
pub fn without_values(shape: &Shape, output: &Value, mut invalid: Invalid) -> Invalid {
    let mut data = Secrets::default();
    if invalid.issues.iter().any(|it| it.code == Code::Custom) {
        data.add_scalars(output);
    }
    for issue in &mut invalid.issues {
        issue.path = without_free_keys(shape, &issue.path);
        issue.found = issue.found.take().filter(|found| found == "null");
        // Advice is for a model that can send the value again, and may hold a corrected copy.
        (issue.suggestion, issue.advice) = (None, Some("".into()));
        if issue.code == Code::Custom && data.masked(&issue.expected).is_some() {
            issue.expected = "a rule in the tool's code refuses the value".into();
        }
    }
    invalid
}

/// `path` with `*` for each key that the shape does not declare, since such a key is data.
fn without_free_keys(shape: &Shape, path: &Path) -> Path {
    let mut place = Place::of(shape);
    Path::of(path.segments().into_iter().map(|segment| {
        let is_array = place
            .shapes()
            .any(|it| matches!(it.kind(), NodeKind::Array(_)));
        // A `Violation` gives an index as a key.
        let segment = match segment {
            PathSegment::Key(key) if is_array && place.objects().next().is_none() => {
                key.parse().map_or(segment, PathSegment::Index)
            }
            _ => segment,
        };
        match segment {
            PathSegment::Index(index) => {
                place = place.item(index);
                Segment::Index(index)
            }
            PathSegment::Key(key) => {
                let shown = if place.is_declared(key) { key } else { "*" };
                place = place.entry(key);
                Segment::key(shown)
            }
        }
    }))
}
