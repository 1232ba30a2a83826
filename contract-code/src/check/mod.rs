//! Reads a script as a model wrote it. Gives what is wrong with it, and the JavaScript to run.
//!
//! The JavaScript is the same text with parts blanked and a few words put in, so its lines are
//! those that the model sent. The parser has no limits of its own, so this runs in the worker.

mod awaits;
mod calls;
mod edits;
mod entry;
mod erase;
mod fence;
mod for_each;
mod globals;
mod literal;
mod parentheses;
mod promises;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::IdentifierReference;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{NodeId, Semantic, SemanticBuilder, SymbolId};
use oxc_span::{GetSpan, SourceType, Span};

use self::edits::Edits;
use crate::names::{Names, ToolName};
use crate::protocol::{Findings, Problem};

pub(crate) struct Checked {
    pub findings: Findings,
    /// An expression whose value is an async function. It is of use only if there is no problem.
    pub javascript: String,
    /// Each regular expression with its line. Only the engine reads them, and it names no line.
    pub patterns: Vec<(String, usize)>,
}

/// `globals` are the names that the engine defines.
pub(crate) fn check(text: &str, names: &Names, globals: &[String]) -> Checked {
    let source = parentheses::with_parentheses(fence::without_fence(text));
    let lines = Lines::of(&source);
    let allocator = Allocator::default();
    let parsed = parse(&allocator, &source);
    let analysis = SemanticBuilder::new()
        .with_check_syntax_error(true)
        .with_build_nodes(true)
        .build(&parsed.program);
    let mut script = Script {
        source: &source,
        semantic: &analysis.semantic,
        lines,
        names,
        edits: Edits::new(&source),
        findings: Findings::default(),
        tools_parameter: None,
        object_result: None,
        reported_names: Vec::new(),
    };
    for error in parsed
        .diagnostics
        .errors()
        .chain(analysis.diagnostics.errors())
    {
        // The last place is where the mistake shows. An earlier one is, say, the first declaration.
        let offset = error.labels.iter().map(oxc_span::LabeledSpan::offset).max();
        let message = format!("Syntax error: {}.", error.message.trim_end_matches('.'));
        script.problem(Span::empty(offset.unwrap_or(0)), message);
    }
    if !parsed.panicked {
        script.return_the_result();
        script.erase_types();
        let calls = script.check_tools();
        script.check_awaits(calls);
        script.check_for_each();
        script.check_globals(globals);
    }
    let patterns = script.patterns();
    let body = script.edits.apply();
    Checked {
        patterns,
        findings: script.findings,
        javascript: format!("(async function () {{ {body}\n}})"),
    }
}

fn parse<'a>(allocator: &'a Allocator, source: &'a str) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        ..ParseOptions::default()
    };
    // TypeScript is tried alone: `new Set<string>(x)` is valid JavaScript too, and means otherwise.
    let parser = Parser::new(allocator, source, SourceType::ts().with_module(true));
    parser.with_options(options).parse()
}

/// For the fuzz target: the findings as JSON, and the JavaScript. It is no API.
#[must_use]
pub fn __checked(text: &str, tools: &[&str], globals: &[String]) -> (serde_json::Value, String) {
    let tools = tools.iter().map(|name| ToolName {
        own: (*name).to_owned(),
        declared: name.replace(['.', '-'], "_"),
    });
    let checked = check(text, &Names::new(tools.collect()), globals);
    (serde_json::json!(checked.findings), checked.javascript)
}

/// Where each line starts.
struct Lines(Vec<usize>);

impl Lines {
    fn of(source: &str) -> Self {
        let ends = source.match_indices('\n').map(|(offset, _)| offset + 1);
        Self([0].into_iter().chain(ends).collect())
    }

    fn at(&self, span: Span) -> usize {
        self.0
            .partition_point(|start| *start <= span.start as usize)
    }
}

/// A parsed script. Each module beside this one adds one pass over it.
struct Script<'s, 'a> {
    source: &'a str,
    semantic: &'s Semantic<'a>,
    lines: Lines,
    names: &'s Names,
    edits: Edits<'a>,
    findings: Findings,
    /// The parameter of a script such as `async (tools) => …`.
    tools_parameter: Option<SymbolId>,
    /// The last block, if it is returned as an object.
    object_result: Option<NodeId>,
    /// Names such as `get-note`, whose parts are not reported again as unknown globals.
    reported_names: Vec<Span>,
}

impl<'s, 'a> Script<'s, 'a> {
    fn problem(&mut self, span: Span, message: impl Into<String>) {
        self.findings.problems.push(Problem {
            line: self.lines.at(span),
            message: message.into(),
        });
    }

    /// Every node, each before its children.
    fn nodes(&self) -> impl Iterator<Item = (NodeId, AstKind<'a>)> + use<'s, 'a> {
        let nodes = self.semantic.nodes().iter();
        nodes.map(|node| (node.id(), node.kind()))
    }

    fn patterns(&self) -> Vec<(String, usize)> {
        let literals = self
            .nodes()
            .filter_map(|(_, kind)| kind.as_reg_exp_literal());
        let with_line = |span: Span| {
            (
                span.source_text(self.source).to_owned(),
                self.lines.at(span),
            )
        };
        literals.map(|literal| with_line(literal.span)).collect()
    }

    fn span(&self, node: NodeId) -> Span {
        self.semantic.nodes().kind(node).span()
    }

    /// The node that uses an expression's value, and the span that the expression has there:
    /// with its parentheses and type assertions.
    fn user_of(&self, mut expression: NodeId) -> (NodeId, AstKind<'a>, Span) {
        loop {
            let parent = self.semantic.nodes().parent_node(expression);
            match parent.kind() {
                AstKind::ParenthesizedExpression(_)
                | AstKind::ChainExpression(_)
                | AstKind::TSAsExpression(_)
                | AstKind::TSSatisfiesExpression(_)
                | AstKind::TSNonNullExpression(_)
                | AstKind::TSTypeAssertion(_) => expression = parent.id(),
                kind => return (parent.id(), kind, self.span(expression)),
            }
        }
    }

    /// What a name refers to, or `None` for a global. `declare const tools` declares nothing.
    fn symbol_of(&self, name: &IdentifierReference<'_>) -> Option<SymbolId> {
        let scoping = self.semantic.scoping();
        let symbol = scoping.get_reference(name.reference_id.get()?).symbol_id();
        symbol.filter(|symbol| {
            // An overloaded function is first declared without a body.
            let later = scoping.symbol_redeclarations(*symbol).iter();
            let mut spans = later
                .map(|it| it.span)
                .chain([scoping.symbol_span(*symbol)]);
            spans.any(|span| !self.edits.is_blanked(span))
        })
    }

    /// Where a variable's value is used.
    fn uses_of(&self, symbol: SymbolId) -> Vec<NodeId> {
        let references = self.semantic.scoping().get_resolved_references(symbol);
        references
            .filter(|reference| reference.is_value())
            .map(oxc_semantic::Reference::node_id)
            .filter(|node| !self.edits.is_blanked(self.span(*node)))
            .collect()
    }

    /// Whether a variable always has the value that it was declared with.
    fn is_constant(&self, symbol: SymbolId) -> bool {
        let scoping = self.semantic.scoping();
        !scoping.symbol_is_mutated(symbol) && scoping.symbol_redeclarations(symbol).is_empty()
    }
}
