//! One tool's name, description, schemas and hints.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Hints;
use super::settings::ProviderSettings;
use super::source::ToolSource;
use crate::shape::{JsonTypes, NodeKind, Shape};
use crate::tools::nested::Reach;
use crate::tools::outcome::Form;

/// All that a model is told of a tool. A [`Tool`](crate::Tool) is a definition with a function to
/// run, and a [`Listed`](crate::Listed) is a definition written as JSON for one provider.
///
/// ```
/// use contract_core::{Catalog, Definition, Shape};
///
/// let input = Shape::object([("city", Shape::string())]);
/// let mut catalog = Catalog::new();
/// catalog.add(Definition::new("weather", "Today's weather.", input).with_title("Weather"))?;
/// assert_eq!(catalog.get("weather").unwrap().title(), Some("Weather"));
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(alias("ToolDefinition", "FunctionDeclaration", "ToolSpec"))]
#[derive(Clone, Debug)]
pub struct Definition {
    pub(crate) name: String,
    title: Option<String>,
    description: String,
    input: Shape,
    output: Option<Shape>,
    hints: Hints,
    /// The hints are another server's word, which the user has not said that they trust.
    pub(crate) has_untrusted_hints: bool,
    icons: Option<Value>,
    meta: Map<String, Value>,
    /// The keys of an imported entry and of its annotations that this library does not interpret.
    pub(crate) other_fields: Map<String, Value>,
    pub(crate) other_annotations: Map<String, Value>,
    pub(crate) form: Form,
    pub(crate) for_providers: ProviderSettings,
    pub(crate) source: ToolSource,
    pub(crate) reach: Reach,
    origin: Option<Arc<Origin>>,
}

/// For a forwarded tool: the MCP entry that it was read from, and the definition that gave.
struct Origin(Value, Definition);

/// The entry is not shown, as its schemas may have a secret's default.
impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Origin").finish_non_exhaustive()
    }
}

impl Definition {
    /// A tool whose output is not described. `input` must be an object, or a union of objects.
    pub fn new(name: &str, description: &str, input: Shape) -> Self {
        let (name, description) = (name.to_owned(), description.to_owned());
        Self {
            name,
            title: None,
            description,
            input,
            output: None,
            hints: Hints::default(),
            has_untrusted_hints: false,
            icons: None,
            meta: Map::new(),
            other_fields: Map::new(),
            other_annotations: Map::new(),
            form: Form::Unstated,
            origin: None,
            for_providers: ProviderSettings::default(),
            source: ToolSource::default(),
            reach: Reach::Direct,
        }
    }

    /// Describes the output, which is then checked. A string is sent as plain text, and
    /// [`Shape::void`] as no content; neither is listed as an `outputSchema`.
    #[must_use]
    pub fn with_output(self, output: Shape) -> Self {
        let form = match output.kind() {
            NodeKind::Void => Form::Nothing,
            NodeKind::String(_) if !output.node.nullable => Form::Text,
            _ => return self.with_structured_output(output),
        };
        Self {
            output: Some(output),
            form,
            ..self
        }
    }

    pub(crate) fn with_structured_output(self, output: Shape) -> Self {
        let form = if output.types() == JsonTypes::OBJECT {
            Form::Object
        } else {
            Form::Other
        };
        Self {
            output: Some(output),
            form,
            ..self
        }
    }

    /// Sets the name that it is called by.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        name.clone_into(&mut self.name);
        self
    }

    /// Sets what the model is told that it does.
    #[must_use]
    pub fn with_description(mut self, description: &str) -> Self {
        description.clone_into(&mut self.description);
        self
    }

    pub(crate) fn with_input(self, input: Shape) -> Self {
        Self { input, ..self }
    }

    /// Sets MCP's `icons`: an array such as `[{"src": "https://…", "mimeType": "image/png"}]`, or
    /// one such object. They are listed to the revisions that have them.
    #[must_use]
    pub fn with_icons(mut self, icons: Value) -> Self {
        self.icons = match icons {
            Value::Null => None,
            Value::Array(_) => Some(icons),
            icon => Some(Value::Array(vec![icon])),
        };
        self
    }

    /// Sets one key of MCP's `_meta`, which is for the client and not for the model.
    #[must_use]
    pub fn with_meta(mut self, key: &str, value: Value) -> Self {
        self.meta.insert(key.to_owned(), value);
        self
    }

    /// Sets the name that people see.
    #[must_use]
    pub fn with_title(self, title: &str) -> Self {
        Self {
            title: Some(title.to_owned()),
            ..self
        }
    }

    /// Sets the hints.
    #[must_use]
    pub fn with_hints(self, hints: Hints) -> Self {
        Self {
            hints,
            has_untrusted_hints: false,
            ..self
        }
    }

    /// The name that it is called by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that people see.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// What it does, for the model.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The shape of its arguments.
    pub fn input(&self) -> &Shape {
        &self.input
    }

    /// The shape of its result, if that is described.
    pub fn output(&self) -> Option<&Shape> {
        self.output.as_ref()
    }

    /// Its `_meta`.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }

    /// The keys of its MCP entry that we pass on and do not interpret.
    pub(crate) fn carried(&self) -> Map<String, Value> {
        let icons = self.icons.clone().map(|icons| ("icons".to_owned(), icons));
        let meta = (!self.meta.is_empty()).then(|| ("_meta".to_owned(), self.meta.clone().into()));
        let others = self.other_fields.clone();
        icons.into_iter().chain(meta).chain(others).collect()
    }

    pub(crate) fn remember_entry(&mut self, entry: &Value) {
        self.origin = Some(Arc::new(Origin(entry.clone(), self.clone())));
    }

    /// The MCP entry that a forwarded tool was read from, if nothing but its name has changed since.
    pub(crate) fn unedited_entry(&self) -> Option<&Value> {
        let Origin(entry, original) = self.origin.as_deref()?;
        let shapes = |tool: &Self| (tool.input.id(), tool.output.as_ref().map(Shape::id));
        let is_unedited = shapes(self) == shapes(original)
            && (&self.title, &self.description, self.hints)
                == (&original.title, &original.description, original.hints)
            && (&self.icons, &self.meta) == (&original.icons, &original.meta);
        is_unedited.then_some(entry)
    }

    /// How it behaves. Of another server's tool, this leaves out each hint that calls it harmless,
    /// until you [trust](crate::Toolset::trust_hints) that server.
    pub fn hints(&self) -> Hints {
        if !self.has_untrusted_hints {
            return self.hints;
        }
        Hints {
            read_only: self.hints.read_only.filter(|read_only| !read_only),
            destructive: self.hints.destructive.filter(|destructive| *destructive),
            idempotent: self.hints.idempotent.filter(|idempotent| !idempotent),
            open_world: self.hints.open_world.filter(|open_world| *open_world),
        }
    }

    /// The hints as they were given, trusted or not. They are for a listing, never for a decision.
    pub(crate) fn stated_hints(&self) -> Hints {
        self.hints
    }
}
