//! Something wrong with an artifact, before a rule and a level are put to it.

use std::ops::Range;

use crate::packaging::defect::Located;
use crate::rules::Rule;

/// One occurrence of a defect. Occurrences with the same subject and cause become one finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    /// What it is about (a module, a path, a requirement), and what an exception names.
    pub subject: String,
    pub message: String,
    pub help: Option<String>,
    pub member: Option<String>,
    pub line: Option<u32>,
    /// The text of that line.
    pub excerpt: Option<String>,
    /// The bytes of that text that name what is wrong.
    pub span: Option<Range<usize>>,
    /// That text, and that of its chain, is to be read from the artifact where it is not given.
    pub shows_source: bool,
    /// Lines that a program printed, such as the end of a traceback.
    pub output: Option<String>,
    /// The imports that lead here.
    pub chain: Vec<Step>,
    /// Tells causes apart where the message differs between occurrences of one cause.
    pub cause: Option<String>,
    /// For an import that crosses a boundary: the boundary's name, and the module that imports.
    pub boundary: Option<String>,
    pub importer: Option<String>,
    /// Rests on a guess or breaks nothing for certain, so it is a warning at most.
    pub doubtful: bool,
    /// It was seen when the code ran, and not inferred.
    pub observed: bool,
    /// A rule whose finding in the same artifact, if it has one, is the cause of this.
    pub follows_from: Option<&'static Rule>,
}

/// A module in a chain of imports, and where it imports the next one.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Step {
    pub module: String,
    pub member: Option<String>,
    /// `None` where no statement leads on: a parent's initializer runs before its children.
    pub line: Option<u32>,
    pub excerpt: Option<String>,
}

impl From<Located<Problem>> for Problem {
    fn from(Located { defect, member, line }: Located<Problem>) -> Self {
        let problem = Self { member, ..defect };
        match line {
            Some((line, text)) => problem.line(line, text),
            None => problem,
        }
    }
}

impl Problem {
    pub fn new(subject: impl Into<String>, message: impl Into<String>) -> Self {
        Self { subject: subject.into(), message: message.into(), ..Self::default() }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn member(mut self, path: impl Into<String>) -> Self {
        self.member = Some(path.into());
        self
    }

    pub fn line(mut self, line: u32, text: impl Into<String>) -> Self {
        self.line = Some(line);
        self.excerpt = Some(text.into()).filter(|text| !text.is_empty());
        self
    }

    pub fn chain(mut self, chain: Vec<Step>) -> Self {
        self.chain = chain;
        self
    }

    pub fn cause(mut self, cause: impl Into<String>) -> Self {
        self.cause = Some(cause.into());
        self
    }

    pub fn crossing(mut self, boundary: impl Into<String>, importer: impl Into<String>) -> Self {
        (self.boundary, self.importer) = (Some(boundary.into()), Some(importer.into()));
        self
    }

    pub fn follows_from(mut self, rule: impl Into<Option<&'static Rule>>) -> Self {
        self.follows_from = rule.into();
        self
    }

    pub fn doubtful(self) -> Self {
        self.doubtful_if(true)
    }

    pub fn doubtful_if(mut self, doubtful: bool) -> Self {
        self.doubtful |= doubtful;
        self
    }
}
