//! Fields that the schema hides, in an object that the schema closes.

use super::{Extra, NodeKind, Property, Shape, Side};

/// Brings a closed object in line with what is published of it. As an input it refuses a hidden
/// key like any unknown one. As an output it has that key, and so cannot be closed.
pub(super) fn settle_hidden_keys(shape: Shape, side: Side) -> Shape {
    if !has_hidden_key(&shape) {
        return shape;
    }
    shape.edit(|node| match (&mut node.kind, side) {
        (NodeKind::Union(union), _) => {
            for branch in &mut union.branches {
                *branch = settle_hidden_keys(branch.clone(), side);
            }
        }
        (NodeKind::Object(object), Side::Input) => {
            let properties = object.properties.iter().map(unreachable_if_hidden);
            let own = object.own;
            *object = object.clone().with_properties(properties.collect());
            object.own = own;
        }
        (NodeKind::Object(object), Side::Output) => object.extra = Extra::Unstated,
        _ => {}
    })
}

fn has_hidden_key(shape: &Shape) -> bool {
    match shape.kind() {
        NodeKind::Union(union) => union.branches.iter().any(has_hidden_key),
        NodeKind::Object(object) => {
            object.is_closed() && object.properties.iter().any(|property| property.hidden)
        }
        _ => false,
    }
}

/// A decoder knows a field by its index, so the property keeps its place and loses its name.
fn unreachable_if_hidden(property: &Property) -> Property {
    if !property.hidden {
        return property.clone();
    }
    // A `Never` alone would not do: the decoder of a `bool` does not look at its shape.
    let never = Shape::from(NodeKind::Never);
    let checked = never.clone().edit(|node| node.layout = Some(never));
    Property {
        hidden: true,
        ..Property::optional("\0hidden", checked)
    }
}
