//! Turns TypeScript into JavaScript, and refuses what a script cannot have, such as imports.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrowFunctionExpression, Class, Function, NumericLiteral, PropertyKey, Statement,
    TSEnumDeclaration, TSThisParameter,
};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};

use super::Script;

const NO_IMPORTS: &str = "A script cannot import anything, and has no files, network or \
    environment. `tools` is there already.";
const MODIFIERS: [&str; 5] = ["public", "private", "protected", "readonly", "override"];
/// Every integer up to this one is a JavaScript number of its own.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// A number keeps this many digits, whichever they are.
const SAFE_DIGITS: usize = 15;

/// Whether the node is a whole statement or class member that only speaks of types.
fn is_only_types(kind: AstKind<'_>) -> bool {
    match kind {
        AstKind::TSTypeAliasDeclaration(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSGlobalDeclaration(_)
        | AstKind::TSExternalModuleDeclaration(_)
        | AstKind::TSIndexSignature(_) => true,
        AstKind::TSNamespaceDeclaration(namespace) => namespace.declare,
        AstKind::TSEnumDeclaration(declaration) => declaration.declare,
        AstKind::VariableDeclaration(declaration) => declaration.declare,
        AstKind::ImportDeclaration(import) => import.import_kind.is_type(),
        AstKind::Class(class) => class.declare,
        AstKind::Function(function) => function.body.is_none(),
        AstKind::MethodDefinition(method) => method.value.body.is_none(),
        AstKind::PropertyDefinition(field) => field.declare || field.r#type.is_abstract(),
        _ => false,
    }
}

impl<'a> Script<'_, 'a> {
    pub(super) fn erase_types(&mut self) {
        for (node, kind) in self.nodes() {
            let span = kind.span();
            if self.edits.is_blanked(span) {
                continue;
            }
            if is_only_types(kind) {
                self.edits.blank_statement(span);
            } else {
                self.erase_in_expression(node, kind);
                self.erase_in_declaration(kind);
                self.end_statement(node, kind);
            }
        }
    }

    fn erase_in_expression(&mut self, node: NodeId, kind: AstKind<'a>) {
        let span = kind.span();
        match kind {
            AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeParameterDeclaration(_)
            | AstKind::TSTypeParameterInstantiation(_)
            | AstKind::Hashbang(_) => self.edits.blank(span.start, span.end),
            AstKind::TSAsExpression(it) => self.edits.blank(it.expression.span().end, span.end),
            AstKind::TSSatisfiesExpression(it) => {
                self.edits.blank(it.expression.span().end, span.end);
            }
            AstKind::TSNonNullExpression(_) => self.edits.blank(span.end - 1, span.end),
            AstKind::TSTypeAssertion(it) => {
                // In parentheses, or `<T>{}` would be a block after an arrow.
                self.edits.blank(span.start, it.expression.span().start);
                self.edits.before(span.start, "(");
                self.edits.after(span.end, ")");
            }
            AstKind::ArrowFunctionExpression(arrow) => self.erase_in_arrow(arrow),
            AstKind::NumericLiteral(number) => self.keep_exact(node, number),
            AstKind::ThrowStatement(throw) => {
                // A thrown string has no stack, so its line is noted on the way.
                let (line, thrown) = (self.lines.at(span), throw.argument.span());
                self.edits
                    .before(thrown.start, format!(" __thrown({line}, ("));
                self.edits.after(thrown.end, "))");
            }
            AstKind::ImportDeclaration(_)
            | AstKind::ImportExpression(_)
            | AstKind::ImportMeta(_)
            | AstKind::TSImportEqualsDeclaration(_)
            | AstKind::ExportAllDeclaration(_)
            | AstKind::ExportFromDeclaration(_) => self.problem(span, NO_IMPORTS),
            AstKind::TSExportAssignment(_) | AstKind::TSNamespaceExportDeclaration(_) => {
                self.problem(span, "A script exports nothing. Write `return`.");
            }
            AstKind::TSNamespaceDeclaration(_) | AstKind::Decorator(_) => {
                self.problem(span, "A script cannot have namespaces or decorators.");
            }
            _ => {}
        }
    }

    fn erase_in_declaration(&mut self, kind: AstKind<'a>) {
        let span = kind.span();
        match kind {
            AstKind::VariableDeclarator(it) if it.definite => {
                self.edits.blank_tokens(it.id.span().end, span.end, &["!"]);
            }
            AstKind::FormalParameter(it) => {
                let name = it.pattern.span();
                self.edits.blank_tokens(span.start, name.start, &MODIFIERS);
                if it.optional {
                    let end = it
                        .initializer
                        .as_ref()
                        .map_or(span.end, |it| it.span().start);
                    self.edits.blank_tokens(name.end, end, &["?"]);
                }
            }
            AstKind::Function(function) => {
                if let Some(this) = &function.this_param {
                    self.erase_this(this, function);
                }
                self.assign_parameter_properties(function);
            }
            AstKind::Class(class) => self.erase_in_class(class),
            AstKind::MethodDefinition(method) => {
                self.erase_around_key(span, &method.key, method.value.span.start);
            }
            AstKind::PropertyDefinition(field) => {
                let end = field.value.as_ref().map_or(span.end, |it| it.span().start);
                self.erase_around_key(span, &field.key, end);
            }
            AstKind::TSEnumDeclaration(declaration) => self.lower_enum(declaration),
            _ => {}
        }
    }

    /// Once its type is gone, `a as T` would join a next line that starts with `(`.
    fn end_statement(&mut self, node: NodeId, kind: AstKind<'a>) {
        let may_lack_semicolon = match kind {
            AstKind::ExpressionStatement(_) => {
                let nodes = self.semantic.nodes();
                let is_key = |id: &NodeId| matches!(nodes.kind(*id), AstKind::LabeledStatement(_));
                nodes.ancestor_ids(node).find(|id| !is_key(id)) != self.object_result
            }
            AstKind::ReturnStatement(_)
            | AstKind::ThrowStatement(_)
            | AstKind::PropertyDefinition(_) => true,
            AstKind::VariableDeclaration(_) => !matches!(
                self.semantic.nodes().parent_kind(node),
                AstKind::ForStatement(_) | AstKind::ForInStatement(_) | AstKind::ForOfStatement(_)
            ),
            _ => false,
        };
        if may_lack_semicolon && !kind.span().source_text(self.source).ends_with(';') {
            self.edits.after_statement(kind.span(), ";");
        }
    }

    /// No line may end between `async` and `(`, or between `)` and `=>`. So the parentheses move
    /// outwards, over the types.
    fn erase_in_arrow(&mut self, arrow: &ArrowFunctionExpression<'_>) {
        let parameters = arrow.params.span;
        if let Some(generics) = &arrow.type_parameters {
            self.edits.blank(generics.span.start, parameters.start + 1);
            self.edits.before(generics.span.start, "(");
        }
        if let Some(returned) = &arrow.return_type {
            self.edits.blank(parameters.end - 1, returned.span.end);
            self.edits.after(returned.span.end, ")");
        }
    }

    fn erase_this(&mut self, this: &TSThisParameter<'_>, function: &Function<'_>) {
        let parameters = &function.params;
        let first = parameters.items.first().map(|it| it.span);
        let next = first.or(parameters.rest.as_ref().map(|it| it.span));
        let end = next.map_or(parameters.span.end - 1, |next| next.start);
        self.edits.blank(this.span.start, end);
    }

    fn erase_in_class(&mut self, class: &Class<'_>) {
        if class.r#abstract {
            let end = class
                .id
                .as_ref()
                .map_or(class.body.span, |id| id.span)
                .start;
            self.edits
                .blank_tokens(class.span.start, end, &["abstract"]);
        }
        if let Some(first) = class.implements.first() {
            let head = &self.source[..first.span.start as usize];
            let keyword = head.rfind("implements").and_then(|at| at.try_into().ok());
            self.edits
                .blank(keyword.unwrap_or(first.span.start), class.body.span.start);
        }
    }

    fn erase_around_key(&mut self, member: Span, key: &PropertyKey<'_>, end: u32) {
        self.edits
            .blank_tokens(member.start, key.span().start, &MODIFIERS);
        self.edits.blank_tokens(key.span().end, end, &["?", "!"]);
    }

    /// `constructor(private id)` also means `this.id = id`.
    fn assign_parameter_properties(&mut self, function: &Function<'_>) {
        let properties = function.params.items.iter().filter(|it| it.has_modifier());
        let names = properties.filter_map(|it| it.pattern.get_binding_identifier());
        let assignments: Vec<_> = names
            .map(|it| format!(";this.{0} = {0};", it.name))
            .collect();
        let Some(body) = function.body.as_ref().filter(|_| !assignments.is_empty()) else {
            return;
        };
        let calls_super = |statement: &&Statement<'_>| matches!(statement, Statement::ExpressionStatement(it) if it.expression.is_super_call_expression());
        let place = match body.statements.iter().find(calls_super) {
            Some(statement) => statement.span(),
            None => Span::sized(body.span.start, 1),
        };
        self.edits.after_statement(place, assignments.concat());
    }

    /// `enum E { A, B = 5 }` becomes `const E = __enum({ A: undefined, B: 5 });`.
    fn lower_enum(&mut self, declaration: &TSEnumDeclaration<'_>) {
        let (span, name) = (declaration.span, declaration.id.span);
        self.edits.blank(span.start, name.start);
        self.edits.before(name.start, "const ");
        self.edits.after(name.end, " = __enum(");
        self.edits.after(span.end, ");");
        for member in &declaration.body.members {
            let key = member.id.span();
            let Some(value) = &member.initializer else {
                self.edits.after(key.end, ": undefined");
                continue;
            };
            self.edits.blank(key.end, value.span().start);
            self.edits.after(key.end, ":");
            if !self.is_literal(value) {
                self.problem(value.span(), "An enum's values must be literals.");
            }
        }
    }

    /// Makes a `BigInt` of an integer that a number would round. A round factor such as
    /// 1000000000000000000 stays a number in arithmetic, where the two do not mix.
    fn keep_exact(&mut self, node: NodeId, number: &NumericLiteral<'_>) {
        let digits = number.span.source_text(self.source).replace('_', "");
        if number.value <= MAX_SAFE_INTEGER || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let is_operand = matches!(self.user_of(node).1, AstKind::BinaryExpression(it) if it.operator.is_arithmetic());
        if !is_operand || digits.trim_end_matches('0').len() > SAFE_DIGITS {
            self.edits.after(number.span.end, "n");
        }
    }
}
