//! How large a burst is.

use crate::{
    generate::{dice::Dice, op_generator::OpGenerator},
    log::Terrain,
    space::cast,
};

/// What one call may cost, in the meter's units. A slow engine that is right must still answer within the timeout.
const MOST_PRICE: f64 = 2.2e6;

impl OpGenerator {
    /// That of a few logs, which cost more where chunks are large.
    fn plain_price(&self) -> f64 {
        self.meter.meshing(140.0).clamp(1e5, 6e5)
    }

    /// What a burst usually costs.
    fn usual_price(&self) -> f64 {
        // The meter does not know that caves have a surface in every chunk.
        let share = if self.setup.header().terrain == Terrain::Caves { 0.25 } else { 1.0 };
        share * self.plain_price()
    }

    pub(super) fn most_price(&self) -> f64 {
        self.usual_price() * f64::from(1 << self.style.most_doublings).min(MOST_PRICE / self.plain_price())
    }

    /// A power of two, or a little more. Most often it is 2^`usual`, which passes the smaller ones on its way. Each
    /// larger one is less likely by as much as it costs more, or by more, up to 2^`most`.
    fn count(&self, usual: u32, most: u32, dice: &mut Dice<'_>) -> i64 {
        let mut power = usual.min(most);
        if dice.one_in(4) {
            power = power.saturating_sub(dice.pick(&[1, 2, 3, 4]));
        } else {
            while power < most && dice.one_in(self.style.growth_odds) {
                power += 1;
            }
        }
        // A counter that wraps is back at its start only after the power itself.
        (1 << power) + dice.pick(&[1, 1, 0, 2, 5])
    }

    /// As `count`, for what `price` prices.
    pub(super) fn priced_count(&self, price: impl Fn(i64) -> f64, dice: &mut Dice<'_>) -> i64 {
        let within =
            |most: f64| (1..=16).take_while(|power| price((1 << power) + 1) <= most).last().unwrap_or(1);
        self.count(within(self.usual_price()), within(self.most_price()), dice)
    }

    /// As `count`, for operations that each have that price.
    pub(super) fn op_count(&self, price: f64, dice: &mut Dice<'_>) -> i64 {
        let usual = cast::truncate(2.0 * self.usual_price() / price).clamp(16, 256).ilog2();
        self.count(usual, (usual + self.style.most_doublings).min(16), dice)
    }
}
