//! Finds what a script means as its result, and makes it return that.
//!
//! Models write a body with `return`, a last expression, a last declaration, a bare arrow,
//! `export default`, or a function that they never call.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    BindingIdentifier, BindingPattern, BlockStatement, Declaration, ExportDefaultDeclaration,
    ExportDefaultDeclarationKind, Expression, FormalParameter, FormalParameters, Statement,
    VariableDeclaration,
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::Script;

const ENTRY_NAMES: [&str; 2] = ["main", "run"];

/// A function that is declared at the top of the script.
#[derive(Clone, Copy)]
struct Declared<'s, 'a> {
    name: &'s BindingIdentifier<'a>,
    span: Span,
    parameters: &'s FormalParameters<'a>,
}

fn parameters_of<'s, 'a>(expression: &'s Expression<'a>) -> Option<&'s FormalParameters<'a>> {
    match expression.get_inner_expression() {
        Expression::ArrowFunctionExpression(arrow) => Some(&arrow.params),
        Expression::FunctionExpression(function) => Some(&function.params),
        _ => None,
    }
}

fn declaration_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    }
}

fn function_of<'s, 'a>(statement: &'s Statement<'a>) -> Option<Declared<'s, 'a>> {
    let function = match (statement, declaration_of(statement)) {
        (_, Some(Declaration::FunctionDeclaration(function))) => function,
        (_, Some(Declaration::VariableDeclaration(variables))) => {
            let variable = variables.declarations.last()?;
            return Some(Declared {
                name: variable.id.get_binding_identifier()?,
                span: variable.span,
                parameters: parameters_of(variable.init.as_ref()?)?,
            });
        }
        (Statement::ExportDefaultDeclaration(export), _) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function,
            _ => return None,
        },
        _ => return None,
    };
    function.body.as_ref()?;
    Some(Declared {
        name: function.id.as_ref()?,
        span: function.span,
        parameters: &function.params,
    })
}

/// Whether a statement can be the one whose value a script ends with.
fn has_value(statement: &Statement<'_>) -> bool {
    match declaration_of(statement) {
        Some(Declaration::VariableDeclaration(variables)) => {
            !variables.declare && function_of(statement).is_none()
        }
        Some(_) => false,
        None => {
            !statement.is_module_declaration() && !matches!(statement, Statement::EmptyStatement(_))
        }
    }
}

/// Whether a block was meant as an object, as `{ total, count }` and `{ total: sum }` are.
fn is_meant_as_object(block: &BlockStatement<'_>, source: &str) -> bool {
    let (statement, keyed_values) = match &block.body[..] {
        [Statement::LabeledStatement(labeled)] => (&labeled.body, 1),
        [only] => (only, 0),
        _ => return false,
    };
    let Statement::ExpressionStatement(statement) = statement else {
        return false;
    };
    let values = match &statement.expression {
        Expression::SequenceExpression(sequence) => &sequence.expressions[..],
        only => std::slice::from_ref(only),
    };
    !statement.span.source_text(source).ends_with(';')
        && values[keyed_values..]
            .iter()
            .all(Expression::is_identifier_reference)
}

impl<'s, 'a> Script<'s, 'a> {
    pub(super) fn return_the_result(&mut self) {
        let program = self.semantic.nodes().program();
        let body = &program.body;
        let functions: Vec<_> = body.iter().filter_map(function_of).collect();
        let (mut named_entry, mut has_default) = (None, false);
        for statement in body {
            match statement {
                Statement::ExportDeclaration(export) => {
                    let keyword_end = export.declaration.span().start;
                    self.edits
                        .blank_statement(Span::new(export.span.start, keyword_end));
                }
                Statement::ExportNamedDeclaration(export) => {
                    self.edits.blank_statement(export.span);
                }
                Statement::ExportDefaultDeclaration(export)
                    if matches!(
                        export.declaration,
                        ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)
                    ) =>
                {
                    self.edits.blank_statement(export.span);
                }
                Statement::ExportDefaultDeclaration(export) => {
                    let name = export.declaration.as_expression();
                    named_entry =
                        function_of(statement).or_else(|| Self::function_named(name?, &functions));
                    if named_entry.is_some() {
                        let start = export.declaration.span().start;
                        self.edits
                            .blank_statement(Span::new(export.span.start, start));
                    } else {
                        self.return_default_export(export);
                        has_default = true;
                    }
                }
                _ => {}
            }
        }
        let last = body.iter().rfind(|statement| has_value(statement));
        if has_default || matches!(last, Some(Statement::ReturnStatement(_))) {
            return;
        }
        if let Some(Statement::ExpressionStatement(last)) = last {
            named_entry = named_entry.or(Self::function_named(&last.expression, &functions));
        }
        let entry = match named_entry {
            Some(function) => Some(function).filter(|function| !self.is_called(function)),
            None => self.forgotten_entry(&functions, last),
        };
        if let Some(function) = entry {
            let argument = self.argument_for(function.parameters);
            self.edits
                .append(&format!("return {}({argument});", function.name.name));
        } else if let Some(last) = last {
            self.return_value_of(last);
        } else if let Some(text) = program.directives.last() {
            // The parser takes a script that is only a string for a directive, like "use strict".
            self.edits.before(text.span.start, "return ");
        }
    }

    fn function_named(
        name: &Expression<'_>,
        functions: &[Declared<'s, 'a>],
    ) -> Option<Declared<'s, 'a>> {
        let Expression::Identifier(name) = name.get_inner_expression() else {
            return None;
        };
        let mut functions = functions.iter().copied();
        functions.find(|function| function.name.name == name.name)
    }

    /// Whether other code uses the function. Exporting it, or naming it alone, is no use.
    fn is_called(&self, function: &Declared<'_, '_>) -> bool {
        let symbol = function.name.symbol_id.get();
        let mut uses = symbol.into_iter().flat_map(|symbol| self.uses_of(symbol));
        uses.any(|node| {
            !function.span.contains_inclusive(self.span(node))
                && !matches!(
                    self.user_of(node).1,
                    AstKind::ExpressionStatement(_) | AstKind::ExportDefaultDeclaration(_)
                )
        })
    }

    /// The function that the script was meant to call. An unused helper of a script that does its
    /// own work must not run, so this asks for the name `main` or `run`, or for no other work.
    fn forgotten_entry(
        &mut self,
        functions: &[Declared<'s, 'a>],
        last: Option<&Statement<'a>>,
    ) -> Option<Declared<'s, 'a>> {
        let is_idle = self.only_declares();
        let is_at_end = |function: &Declared<'_, '_>| {
            last.is_none_or(|last| last.span().end <= function.span.start)
        };
        let mut uncalled = functions.to_vec();
        uncalled.retain(|function| !self.is_called(function));
        let has_entry_name = |function: &&Declared<'_, '_>| {
            ENTRY_NAMES.contains(&function.name.name.as_str()) && (is_idle || is_at_end(function))
        };
        let named: Vec<_> = uncalled.iter().filter(has_entry_name).copied().collect();
        let candidates = if !named.is_empty() {
            named
        } else if is_idle && uncalled.iter().any(is_at_end) {
            uncalled
        } else {
            return None;
        };
        if let [only] = candidates[..] {
            return Some(only);
        }
        for function in candidates {
            let name = function.name.name;
            let message = format!(
                "The script never calls `{name}`. End it with `return await {name}()`, or with the call that you mean."
            );
            self.problem(function.name.span, message);
        }
        None
    }

    /// Whether the script's top level only declares and logs, and neither awaits nor calls a tool
    /// or a function of its own.
    fn only_declares(&self) -> bool {
        let body = &self.semantic.nodes().program().body;
        let is_work = |(node, kind): (NodeId, AstKind<'_>)| {
            let may_work = match kind {
                AstKind::AwaitExpression(_) => true,
                AstKind::CallExpression(call) => match call.callee.get_inner_expression() {
                    Expression::Identifier(name) => self.symbol_of(name).is_some(),
                    other => {
                        parameters_of(other).is_some()
                            || other.span().source_text(self.source).starts_with("tools")
                    }
                },
                _ => false,
            };
            may_work && {
                let mut around = self.semantic.nodes().ancestor_kinds(node);
                !around.any(AstKind::is_function_like)
            }
        };
        let is_log = |statement: &Statement<'_>| {
            statement
                .span()
                .source_text(self.source)
                .starts_with("console.")
        };
        let is_declaration = |statement| {
            declaration_of(statement).is_some() || !has_value(statement) || is_log(statement)
        };
        body.iter().all(is_declaration) && !self.nodes().any(is_work)
    }

    /// What to call the script's function with: `tools` if it asks for them, and else nothing.
    fn argument_for(&mut self, parameters: &FormalParameters<'_>) -> &'static str {
        let (mut argument, mut wanted) = ("", parameters.items.iter().peekable());
        if let Some((symbol, text)) = wanted.peek().and_then(|first| tools_parameter(first)) {
            (self.tools_parameter, argument) = (symbol, text);
            wanted.next();
        }
        if let Some(required) = wanted.find(|it| it.initializer.is_none() && !it.optional) {
            let message = "Nothing calls this function, so its parameter has no value. Call it, and return the result.";
            self.problem(required.span, message);
        }
        argument
    }

    fn return_default_export(&mut self, export: &ExportDefaultDeclaration<'_>) {
        let parameters = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => Some(&*function.params),
            other => other.as_expression().and_then(parameters_of),
        };
        let start = export.declaration.span().start;
        self.edits.blank(export.span.start, start);
        self.edits.before(start, ";const __default = ");
        self.edits.after_statement(export.span, ";");
        let call = parameters.map(|parameters| format!("({})", self.argument_for(parameters)));
        self.edits
            .append(&format!("return __default{};", call.unwrap_or_default()));
    }

    fn return_value_of(&mut self, statement: &Statement<'_>) {
        if let Some(Declaration::VariableDeclaration(variables)) = declaration_of(statement) {
            return self.return_variables(variables);
        }
        match statement {
            Statement::ExpressionStatement(statement) => {
                let span = statement.expression.span();
                let parameters = parameters_of(&statement.expression);
                let call = parameters.map(|it| format!("({})", self.argument_for(it)));
                self.edits.before(span.start, "return (");
                self.edits
                    .after(span.end, format!("){}", call.unwrap_or_default()));
            }
            Statement::BlockStatement(block)
                if matches!(self.user_of(block.node_id.get()).1, AstKind::Program(_))
                    && is_meant_as_object(block, self.source) =>
            {
                self.object_result = Some(block.node_id.get());
                self.edits.before(block.span.start, "return ");
            }
            Statement::BlockStatement(block) => self.return_value_of_block(&block.body),
            Statement::IfStatement(branches) => {
                self.return_value_of(&branches.consequent);
                if let Some(otherwise) = &branches.alternate {
                    self.return_value_of(otherwise);
                }
            }
            Statement::TryStatement(attempt) => {
                self.return_value_of_block(&attempt.block.body);
                if let Some(handler) = &attempt.handler {
                    self.return_value_of_block(&handler.body.body);
                }
            }
            _ => {}
        }
    }

    fn return_value_of_block(&mut self, body: &[Statement<'_>]) {
        if let Some(last) = body.iter().rfind(|statement| has_value(statement)) {
            self.return_value_of(last);
        }
    }

    /// One variable gives its value, and several give an object of them.
    fn return_variables(&mut self, variables: &VariableDeclaration<'_>) {
        let parent = self.semantic.nodes().parent_kind(variables.node_id.get());
        let patterns = variables.declarations.iter().map(|variable| &variable.id);
        let bindings = patterns.flat_map(BindingPattern::get_binding_identifiers);
        let names: Vec<_> = bindings.map(|binding| binding.name.as_str()).collect();
        let statement = match names[..] {
            [only] => format!(";return {only};"),
            _ => format!(";return {{ {} }};", names.join(", ")),
        };
        match parent {
            // Functions that are declared further down must be there for what is not awaited.
            AstKind::Program(_) | AstKind::ExportDeclaration(_) => self.edits.append(&statement),
            AstKind::BlockStatement(_) => self.edits.after_statement(variables.span, statement),
            _ => {}
        }
    }
}

/// For the parameter `tools` or `{ tools }`: its symbol, and the argument to pass.
fn tools_parameter(parameter: &FormalParameter<'_>) -> Option<(Option<SymbolId>, &'static str)> {
    let names = parameter.pattern.get_binding_identifiers();
    let tools = names.iter().find(|name| name.name == "tools")?;
    let argument = match parameter.pattern {
        BindingPattern::BindingIdentifier(_) => "globalThis.tools",
        _ => "{ tools: globalThis.tools }",
    };
    Some((tools.symbol_id.get(), argument))
}
