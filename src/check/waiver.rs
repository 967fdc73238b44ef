//! Which violations a waiver covers.

use super::{Code, Evidence, Invariant, Violation};
use crate::{
    log::{UnknownName, by_name, printable},
    stage::Waiver,
};

/// A waiver whose name has been read.
#[derive(Clone)]
pub(crate) struct Rule {
    pub waiver: Waiver,
    invariant: Invariant,
    code: Option<Code>,
    facts: Vec<(&'static str, String)>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RuleError {
    #[error("a waiver names an {0}")]
    Unknown(#[from] UnknownName),
    #[error(
        "the waiver `{0}` has the form CHECK:TEXT, which is gone: name the violation's code, as its report shows it. \
         `redig list codes` has them all"
    )]
    Text(String),
    #[error("the waiver `{0}` is not CHECK, CODE or CODE[KEY=VALUE,...]")]
    Syntax(String),
}

impl Rule {
    pub(crate) fn new(waiver: &Waiver) -> Result<Self, RuleError> {
        let syntax = || RuleError::Syntax(printable(&waiver.name));
        let (name, facts) = match waiver.name.trim().split_once('[') {
            Some((name, rest)) => (name.trim(), Some(rest)),
            None => (waiver.name.trim(), None),
        };
        if name.contains(':') {
            return Err(RuleError::Text(printable(&waiver.name)));
        }
        let code: Option<Code> = name.contains('.').then(|| name.parse()).transpose()?;
        let invariant = code.map_or_else(|| name.parse(), |code| Ok(code.invariant()))?;
        let fact = |text: &str| {
            let (key, value) =
                text.split_once('=').filter(|(_, value)| !value.trim().is_empty()).ok_or_else(syntax)?;
            let key = by_name("kind of evidence", Evidence::KEYS.iter().copied(), |key| key, key.trim())?;
            Ok((key, value.trim().to_owned()))
        };
        let facts = facts.map(|rest| rest.strip_suffix(']').ok_or_else(syntax)).transpose()?;
        let facts = facts
            .into_iter()
            .flat_map(|facts| facts.split(','))
            .map(fact)
            .collect::<Result<_, RuleError>>()?;
        Ok(Self { waiver: waiver.clone(), invariant, code, facts })
    }

    pub(super) fn covers(&self, violation: &Violation) -> bool {
        let has = |(key, wanted): &(&str, String)| {
            violation.evidence.facts().any(|(own, value)| own == *key && is_match(key, wanted, &value))
        };
        violation.invariant == self.invariant
            && self.code.is_none_or(|code| code == violation.code)
            && self.facts.iter().all(has)
    }
}

fn is_match(key: &str, wanted: &str, value: &str) -> bool {
    match key {
        // The end of the path, which differs between machines, and then as much of the line and column as is given.
        "source" => format!("/{}:", value.replace('\\', "/"))
            .contains(&format!("/{}:", wanted.trim_start_matches('/'))),
        // It often ends in numbers.
        "panic" => value.starts_with(wanted),
        _ => value == wanted,
    }
}
