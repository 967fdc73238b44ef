//! The rules that hold between a log's operations, and within one, whatever the encoding.

use super::{AIR, Answer, Base, Edit, Header, MAX_REACH, Op, Palette, Tool, error::Problem, runs};
use crate::space::Region;

#[derive(Default)]
pub(crate) struct Sequence {
    /// The name and the answer's fields of the operation that an `expect` would refer to.
    subject: Option<(&'static str, &'static [&'static str])>,
    has_world: bool,
    has_materials: bool,
    is_cubes: bool,
    palette: Palette,
}

impl Sequence {
    pub(crate) fn accept(&mut self, op: &Op) -> Result<(), Problem> {
        if let Op::Expect(answer) | Op::Saw(answer) = op {
            return self.accept_claim(op.name(), answer);
        } else if op.is_remark() {
            return Ok(());
        } else if let Op::World(header) = op {
            self.accept_world(header)?;
        } else if let Op::Base(samples) | Op::Write(samples) = op {
            self.accept_samples(samples)?;
        } else if let Op::Tool(Tool { reach, .. }) = *op
            && reach > MAX_REACH
        {
            return Err(Problem::new(format!("`reach` is {reach} cells, and the limit is {MAX_REACH}"))
                .field("reach"));
        } else if let Some(edit) = op.edit() {
            self.accept_edit(edit)?;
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
        self.palette = header.palette()?;
        self.has_world = true;
        self.has_materials = header.has_materials();
        self.is_cubes = header.is_cubes();
        Ok(())
    }

    fn accept_edit(&self, edit: Edit) -> Result<(), Problem> {
        let Some(name) = edit.material() else { return Ok(()) };
        self.palette.require(&name)?;
        let is_air = &*name == AIR;
        if let Edit::Block(block) = edit
            && block.solid == is_air
        {
            let message = format!("`solid` is {}, which contradicts the material `{}`", block.solid, &*name);
            Err(Problem::new(message).help("leave `solid` out").field("solid"))
        } else if is_air && edit.sets_material() {
            let message = "a `union` or a `paint` cannot use the material `air`";
            Err(Problem::new(message).help("to dig, use the mode \"subtract\"").field("material"))
        } else {
            Ok(())
        }
    }

    /// A size that replay refuses is a legal line, but a list that does not fill a good size is a slip.
    fn accept_samples(&self, Base { size, density, material, .. }: &Base) -> Result<(), Problem> {
        let wanted = Region::new([1; 3], *size).volume();
        let materials = material.as_ref().map(|list| ("material", "materials", list.len()));
        for (field, noun, length) in materials.into_iter().chain([("density", "densities", density.len())]) {
            if length > runs::MAX_SAMPLES {
                return Err(Problem::new(runs::too_long(length as u64)).field(field));
            } else if (1..=Region::MAX_CELLS).contains(&wanted) && wanted != length as u128 {
                let message = format!("`size` {size:?} needs {wanted} {noun}, and the list has {length}");
                return Err(Problem::new(message).field(field));
            }
        }
        let Some(material) = material else { return Ok(()) };
        material.names().try_for_each(|name| self.palette.require(name))?;
        match material.iter().zip(density).position(|(name, density)| *density > 0.0 && name == AIR) {
            Some(at) => {
                let message = format!("sample {at} has the density {}, which contradicts `air`", density[at]);
                Err(Problem::new(message).help("a density above zero is solid").field("density"))
            }
            None => Ok(()),
        }
    }

    /// Whether the world is one in which a field of an answer is given.
    fn world_answers(&self, field: &str) -> Result<(), Problem> {
        let needs = match field {
            "material" if !self.has_materials => "a `surface` or `materials`",
            "cell" | "before" if !self.is_cubes => "\"surface\": \"cubes\"",
            _ => return Ok(()),
        };
        Err(Problem::new(format!("answers have no `{field}` in this world"))
            .help(format!("give `world` {needs}")))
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
        let help = || {
            let given = answers.iter().copied().filter(|field| self.world_answers(field).is_ok());
            format!("`{subject}` returns {}", Vec::from_iter(given).join(", "))
        };
        let mut fields = answer.fields().filter(|field| *field != "within").peekable();
        if fields.peek().is_none() {
            return Err(Problem::new(format!("`{claim}` names no field to match")).help(help()));
        }
        if let Some(field) = fields.find(|field| !answers.contains(field)) {
            return Err(Problem::new(format!("the `{subject}` above never returns `{field}`"))
                .help(help())
                .field(field));
        }
        for field in answer.fields() {
            self.world_answers(field).map_err(|problem| problem.field(field))?;
        }
        if let Some(name) = &answer.material {
            self.palette.require(name)?;
        }
        if answer.within.is_some_and(|within| !(0.0..f64::INFINITY).contains(&within)) {
            return Err(Problem::new("`within` must be finite, and zero or more").field("within"));
        }
        Ok(())
    }
}

/// A log's world, or the default one, and its other operations but for claims and notes.
#[cfg(feature = "replay")]
pub(crate) fn split(log: impl IntoIterator<Item = Op>) -> (super::Header, Vec<Op>) {
    let (mut world, mut ops) = (super::Header::default(), Vec::new());
    for op in log.into_iter().filter(|op| !op.is_remark()) {
        if let Op::World(own) = op {
            world = *own;
        } else {
            ops.push(op);
        }
    }
    (world, ops)
}
