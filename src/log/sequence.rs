//! The rules that hold between a log's operations, and within one, whatever the encoding.

use super::{Answer, Base, Header, MAX_VALUES, Op, error::Problem};
use crate::space::Region;

/// With room for its other fields in either encoding.
const MAX_DENSITIES: usize = MAX_VALUES - 64;

#[derive(Default)]
pub(crate) struct Sequence {
    /// The name and the answer's fields of the operation that an `expect` would refer to.
    subject: Option<(&'static str, &'static [&'static str])>,
    has_world: bool,
}

impl Sequence {
    pub(crate) fn accept(&mut self, op: &Op) -> Result<(), Problem> {
        if let Op::Expect(answer) | Op::Saw(answer) = op {
            return self.accept_claim(op.name(), answer);
        } else if op.is_remark() {
            return Ok(());
        } else if let Op::World(header) = op {
            self.accept_world(header)?;
        } else if let Op::Base(base) = op {
            accept_base(base)?;
        }
        self.subject = Some((op.name(), op.answers()));
        Ok(())
    }

    fn accept_world(&mut self, header: &Header) -> Result<(), Problem> {
        if self.has_world {
            return Err(Problem::new("a second `world`").help("a log has one world: split the file here"));
        } else if self.subject.is_some() {
            return Err(Problem::new("`world` comes after other operations").help("move it to the top"));
        }
        header.grids()?;
        self.has_world = true;
        Ok(())
    }

    fn accept_claim(&self, claim: &str, answer: &Answer) -> Result<(), Problem> {
        let Some((subject, answers)) = self.subject else {
            return Err(Problem::new(format!("`{claim}` has no operation above it to match"))
                .help("put it below a query or an edit"));
        };
        if answers.is_empty() {
            let message = format!("`{claim}` has nothing to match: the `{subject}` above it gives no answer");
            return Err(Problem::new(message).help("put it below a query or an edit"));
        }
        let help = || format!("`{subject}` answers {}", answers.join(", "));
        let mut fields = answer.fields().filter(|field| *field != "within").peekable();
        if fields.peek().is_none() {
            return Err(Problem::new(format!("`{claim}` names no field to match")).help(help()));
        }
        if let Some(field) = fields.find(|field| !answers.contains(field)) {
            return Err(Problem::new(format!("the `{subject}` above never answers `{field}`"))
                .help(help())
                .field(field));
        }
        if answer.within.is_some_and(|within| !(0.0..f64::INFINITY).contains(&within)) {
            return Err(Problem::new("`within` must be finite, and zero or more").field("within"));
        }
        Ok(())
    }
}

/// A size that replay refuses is a legal line, but a list that does not fill a good size is a slip.
fn accept_base(base: &Base) -> Result<(), Problem> {
    if base.density.len() > MAX_DENSITIES {
        let message =
            format!("a `base` may hold {MAX_DENSITIES} densities, and this one has {}", base.density.len());
        return Err(Problem::new(message).help("split it into several").field("density"));
    }
    let wanted = Region::new([1; 3], base.size).volume();
    if (1..=Region::MAX_CELLS).contains(&wanted) && wanted != base.density.len() as u128 {
        let message = format!(
            "`size` {:?} needs {wanted} densities, and the list has {}",
            base.size,
            base.density.len()
        );
        return Err(Problem::new(message).field("density"));
    }
    Ok(())
}
