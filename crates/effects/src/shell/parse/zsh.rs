//! The syntax that zsh has beyond bash's. A form that is not here is a syntax error, and so asks.

use std::rc::Rc;

use super::words::WordContext;
use super::{ParseResult, Parser, SyntaxError};
use crate::shell_syntax::{
    Chain, CommandKind, List, Parameter, ParameterOperation, Pipeline, ShellCommand, Simple, Word,
    WordPart, ZshExpansion, is_name_character,
};

const ANONYMOUS: &str = "(anon)";

/// Of `a && b &`, zsh sends only `b` to the background, as bash does with `a && { b & }`.
pub(super) fn with_last_as_job(mut chain: Chain) -> Chain {
    if chain.background
        && let Some((connector, first)) = chain.rest.pop()
    {
        let span = first.commands.first().map(|it| it.span.clone()).unwrap_or_default();
        let kind = CommandKind::Group(vec![Chain { first, rest: Vec::new(), background: true }]);
        let job = ShellCommand { kind, redirects: Vec::new(), span, label: String::new() };
        chain.rest.push((connector, Pipeline { negated: false, commands: vec![job] }));
        chain.background = false;
    }
    chain
}

impl Parser<'_> {
    pub(super) fn zsh_compound(&mut self) -> ParseResult<Option<CommandKind>> {
        // A brace that starts a command opens a group, also with no blank after it.
        Ok(Some(if self.eat("{") {
            CommandKind::Group(self.list_until("}")?)
        } else if self.eat_keyword("repeat") {
            let header = self.required_word()?;
            CommandKind::ArithmeticFor { header, body: self.for_body()? }
        } else if self.eat_keyword("foreach") {
            self.skip_blanks();
            let name = self.take_while(is_name_character);
            self.skip_blanks();
            self.expect("(")?;
            CommandKind::For { name, words: Some(self.array()?), body: self.list_until("end")? }
        } else if self.attempt(Self::anonymous_start)?.is_some() {
            self.anonymous_function()?
        } else {
            return Ok(None);
        }))
    }

    fn anonymous_start(&mut self) -> ParseResult<()> {
        self.expect("()")?;
        self.skip_blanks();
        self.sees("{").then_some(()).ok_or(SyntaxError::Expected("{"))
    }

    /// `() { … } ARGUMENTS` is a function that is defined and then called.
    pub(super) fn anonymous_function(&mut self) -> ParseResult<CommandKind> {
        let start = self.at;
        let definition = self.function(ANONYMOUS.to_owned())?;
        let mut words = self.words()?;
        words.insert(0, vec![WordPart::Quoted(ANONYMOUS.to_owned())]);
        let call = CommandKind::Simple(Simple { words, ..Simple::default() });
        let chain = |kind| {
            let (span, label) = (self.span_from(start), ANONYMOUS.to_owned());
            let commands = vec![ShellCommand { kind, redirects: Vec::new(), span, label }];
            Chain {
                first: Pipeline { negated: false, commands },
                rest: Vec::new(),
                background: false,
            }
        };
        Ok(CommandKind::Group([definition, call].map(chain).into()))
    }

    /// What follows the condition of `if [[ … ]] { … } else { … }` or `if [[ … ]] COMMAND`.
    pub(super) fn short_conditional(&mut self, mut condition: List) -> ParseResult<CommandKind> {
        if !self.is_zsh {
            return Err(SyntaxError::Expected("then"));
        }
        let (mut branches, mut otherwise) = (Vec::new(), List::new());
        loop {
            if !self.eat("{") {
                branches.push((condition, vec![self.chain()?]));
                break;
            }
            branches.push((condition, self.list_until("}")?));
            self.skip_blanks();
            if self.eat_keyword("else") {
                self.skip_lines()?;
                self.expect("{")?;
                otherwise = self.list_until("}")?;
                break;
            }
            if !self.eat_keyword("elif") {
                break;
            }
            condition = self.list()?;
        }
        Ok(CommandKind::If { branches, otherwise })
    }

    /// The body of `for` or `repeat`, which in zsh may be one command with no `do`.
    pub(super) fn for_body(&mut self) -> ParseResult<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let start = self.at;
        if self.is_zsh && self.eat("{") {
            return self.list_until("}");
        }
        let is_long = !self.is_zsh || self.eat_keyword("do");
        self.at = start;
        if is_long { self.loop_body() } else { Ok(vec![self.chain()?]) }
    }

    /// A word after a command's name. In zsh it may start with a group, as `(a|b).txt` does.
    pub(super) fn argument(&mut self) -> ParseResult<Option<Word>> {
        Ok(Some(self.parts(WordContext::Argument)?).filter(|word| !word.is_empty()))
    }

    /// Whether the `(` here opens a group of a pattern, and does not define a function.
    pub(super) fn sees_group(&self) -> bool {
        !self.rest().get(1..).unwrap_or_default().trim_start_matches([' ', '\t']).starts_with(')')
    }

    /// Takes `<1-9>` or `<->`, which match numbers.
    pub(super) fn eat_number_range(&mut self) -> bool {
        let start = self.at;
        let mut digits_after = |token| {
            let found = self.eat(token);
            self.take_while(|next| found && next.is_ascii_digit());
            found
        };
        let found = digits_after("<") && digits_after("-") && self.eat(">");
        if !found {
            self.at = start;
        }
        found
    }

    /// What follows a `$` without braces, such as `=list`, `names[2]` or `file:h`.
    pub(super) fn zsh_unbraced(&mut self) -> ParseResult<Option<Parameter>> {
        let start = self.at;
        let mut flags = self.take_while(|next| "=~^+#".contains(next));
        if !self.peek().is_some_and(|next| is_name_character(next) || "@*".contains(next)) {
            (self.at, flags) = (start, String::new());
        }
        let name = match self.peek() {
            Some('0'..='9') => self.take_while(|next| next.is_ascii_digit()),
            _ => self.parameter_name(),
        };
        if name.is_empty() {
            return Ok(None);
        }
        let subscript =
            if self.sees("[") { self.attempt(Self::subscript)?.flatten() } else { None };
        let modifiers = self.modifiers();
        let (operation, operand) = match modifiers.is_empty() {
            true => (ParameterOperation::Value, Word::new()),
            false => (ParameterOperation::Other, vec![WordPart::Quoted(modifiers)]),
        };
        let zsh = (!flags.is_empty()).then(|| ZshExpansion { flags, ..Default::default() }.into());
        Ok(Some(Parameter { name, subscript, operation, operand, zsh }))
    }

    fn modifiers(&mut self) -> String {
        let start = self.at;
        loop {
            let before = self.at;
            let found = self.eat(":") && {
                self.take_while(|next| "fgw".contains(next));
                self.take().is_some_and(|letter| "aAcehlPqQrstuFW".contains(letter))
            };
            if !found {
                self.at = before;
                return self.text_from(start).to_owned();
            }
        }
    }

    /// What may stand before the name in `${…}`, and a substitution in place of that name.
    pub(super) fn zsh_expansion(&mut self, quoted: bool) -> ParseResult<Option<Box<ZshExpansion>>> {
        let mut zsh = ZshExpansion::default();
        if self.eat("(") {
            self.flags(&mut zsh)?;
        }
        if !self.sees("#}") {
            zsh.flags += &self.take_while(|next| "=~^+#".contains(next));
        }
        let mut inner = Word::new();
        if self.sees("${") || self.sees("$(") {
            self.take();
            self.nested(|parser| parser.dollar(&mut inner, quoted))?;
        } else if self.eat("\"") {
            self.nested(|parser| parser.double_quotes(&mut inner))?;
        }
        zsh.inner = (!inner.is_empty()).then(|| Rc::from(inner));
        self.hold(size_of::<ZshExpansion>())?;
        Ok((!zsh.flags.is_empty() || zsh.inner.is_some()).then(|| zsh.into()))
    }

    fn flags(&mut self, zsh: &mut ZshExpansion) -> ParseResult<()> {
        loop {
            let flag = self.take().ok_or(SyntaxError::Expected(")"))?;
            match flag {
                ')' => return Ok(()),
                's' => zsh.split_at = Some(self.delimited()?),
                'j' => zsh.joined_by = Some(self.delimited()?),
                'f' => zsh.split_at = Some("\n".to_owned()),
                'F' => zsh.joined_by = Some("\n".to_owned()),
                'l' | 'r' => self.padding()?,
                // The rest of these run the value as code, assign, or take text that may.
                _ if "@%abBcCDEikLmMnNoOpPqQRStuUvVwWz0-+".contains(flag) => {}
                _ => return Err(SyntaxError::Expected("a flag of zsh's that runs no code")),
            }
            zsh.flags.push(if "-+".contains(flag) { 'q' } else { flag });
        }
    }

    /// The width and the fillers in `l:5::0:`. Any width but a number is arithmetic, which may assign.
    fn padding(&mut self) -> ParseResult<()> {
        let opening = self.peek();
        self.delimited()?.parse::<u32>().map_err(|_| SyntaxError::Expected("a width"))?;
        for _ in 0..2 {
            if self.peek() == opening {
                self.delimited()?;
            }
        }
        Ok(())
    }

    /// The text in `:text:`, with any character or pair of brackets for the colons.
    fn delimited(&mut self) -> ParseResult<String> {
        let close = match self.take() {
            Some('(') => ')',
            Some('[') => ']',
            Some('{') => '}',
            Some('<') => '>',
            other => other.unwrap_or_default(),
        };
        let mut text = String::new();
        loop {
            text += &self.take_while(|next| next != close && !"$`\\\"'{}".contains(next));
            match ["\\n", "\\t", "\\0"].into_iter().find(|escape| self.eat(escape)) {
                Some(escape) => text += escape,
                None => break,
            }
        }
        (self.take() == Some(close)).then_some(text).ok_or(SyntaxError::Expected("plain text"))
    }
}
