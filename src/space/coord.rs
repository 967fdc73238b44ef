//! One axis of an exact position.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::cast;

const BITS: u32 = Coord::FRACTION_BITS;
const ONE: i128 = 1 << BITS;
/// The first magnitude that is not exact, 2^70 cells. Sums of a few exact values still fit an i128.
const FAR: i128 = 1 << (70 + BITS);
const FAR_CELLS: f64 = (1_u128 << 70) as f64;

/// A coordinate with 52 bits of fraction, exact well past both ends of i64.
///
/// Bug reports hold NaN, infinities and values like 1e30, so a `Coord` holds those too, with the precision
/// of an f64. The order is numeric, with NaN below everything and equal to itself.
///
/// ```
/// use redig::space::Coord;
///
/// let far: Coord = "9223372036854775000.25".parse()?;
/// assert_eq!(far.cell(), Some(9223372036854775000));
/// assert_eq!(far.minus(Coord::from(9223372036854775000_i64)), 0.25);
/// assert_eq!(far.to_string(), "9223372036854775000.25");
/// # Ok::<(), redig::space::ParseCoordError>(())
/// ```
// Past `FAR`, the magnitude is `FAR` plus the bits of the f64, which keeps the integer order numeric.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord(i128);

impl Coord {
    /// The number of fraction bits in [`fixed`](Self::fixed).
    pub const FRACTION_BITS: u32 = 52;
    /// Not a number.
    pub const NAN: Coord = Coord(i128::MIN);

    /// The coordinate `fixed / 2^52`.
    #[inline]
    pub fn from_fixed(fixed: i128) -> Self {
        if Self(fixed).fixed().is_some() { Self(fixed) } else { Self::from(fixed as f64 / ONE as f64) }
    }

    /// The value times 2^52, if it is below 2^70 in magnitude.
    #[inline]
    pub fn fixed(self) -> Option<i128> {
        // One addition and one comparison.
        (self.0.wrapping_add(FAR - 1).cast_unsigned() < (2 * FAR - 1).cast_unsigned()).then_some(self.0)
    }

    /// Whether it is neither NaN nor infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0.unsigned_abs() < (FAR + i128::from(f64::INFINITY.to_bits())).unsigned_abs()
    }

    /// The nearest f64. Far from zero that loses whole cells: subtract with [`minus`](Self::minus) first.
    pub fn to_f64(self) -> f64 {
        if let Some(fixed) = self.fixed() {
            return real(fixed);
        }
        let Ok(bits) = u64::try_from(self.0.unsigned_abs() - FAR.unsigned_abs()) else { return f64::NAN };
        if self.0 < 0 { -f64::from_bits(bits) } else { f64::from_bits(bits) }
    }

    /// The cell that holds it, if that is an i64.
    pub fn cell(self) -> Option<i64> {
        i64::try_from(self.fixed()? >> BITS).ok()
    }

    /// How far it lies into its cell, from 0 to below 1.
    pub fn fraction(self) -> f64 {
        self.fixed().map_or(0.0, |fixed| cast::saturate(fixed & (ONE - 1)) as f64 / ONE as f64)
    }

    /// `self - other`, rounded once.
    #[inline]
    pub fn minus(self, other: Coord) -> f64 {
        let apart = self.0.wrapping_sub(other.0);
        if is_within(other.0, 69) & is_within(apart, 53) { small(apart) } else { self.far_minus(other) }
    }

    #[cold]
    fn far_minus(self, other: Coord) -> f64 {
        match (self.fixed(), other.fixed()) {
            (Some(a), Some(b)) => real(a - b),
            _ => self.to_f64() - other.to_f64(),
        }
    }

    /// `self + offset`, with the offset rounded to 2^-52.
    #[must_use]
    #[inline]
    pub fn plus(self, offset: impl Into<Coord>) -> Coord {
        let offset = offset.into();
        if self.adds_exactly() & offset.adds_exactly() {
            Self(self.0 + offset.0)
        } else {
            self.far_plus(offset)
        }
    }

    /// Whether it lies within 2^68 cells, so that its sum with any other such is exact.
    #[inline(always)]
    pub(crate) fn adds_exactly(self) -> bool {
        is_within(self.0, 68)
    }

    #[cold]
    fn far_plus(self, offset: Coord) -> Coord {
        match (self.fixed(), offset.fixed()) {
            (Some(a), Some(b)) => Self::from_fixed(a + b),
            _ => Self::from(self.to_f64() + offset.to_f64()),
        }
    }
}

/// The f64 nearest to `fixed / 2^52`.
#[inline]
fn real(fixed: i128) -> f64 {
    // Out of line, or the compiler calls the slow conversion whichever way the test goes.
    #[cold]
    #[inline(never)]
    fn far(fixed: i128) -> f64 {
        fixed as f64 / ONE as f64
    }
    if is_within(fixed, 53) { small(fixed) } else { far(fixed) }
}

/// As [`real`], within 2^53 cells. Both parts are exact, so the sum rounds once.
#[inline(always)]
fn small(fixed: i128) -> f64 {
    // Put together from parts that plainly fit, so that nothing is left of the saturation.
    let cell =
        cast::saturate(fixed >> 64) << (64 - BITS) | cast::saturate(fixed >> BITS & ((1 << (64 - BITS)) - 1));
    cell as f64 + cast::saturate(fixed & (ONE - 1)) as f64 / ONE as f64
}

/// Whether it lies from -2^`bits` cells to below 2^`bits`, which the high word alone tells.
#[inline(always)]
fn is_within(fixed: i128, bits: u32) -> bool {
    let half = 1 << (bits + BITS - 64);
    (-half..half).contains(&cast::saturate(fixed >> 64))
}

impl From<i64> for Coord {
    #[inline]
    fn from(cell: i64) -> Self {
        Self(i128::from(cell) << BITS)
    }
}

impl From<i32> for Coord {
    fn from(cell: i32) -> Self {
        Self::from(i64::from(cell))
    }
}

impl From<f64> for Coord {
    fn from(value: f64) -> Self {
        if value.is_nan() {
            return Self::NAN;
        }
        if value.abs() < (1_u64 << 62) as f64 {
            // Cells and fraction apart, since the processor converts those itself. Adding 1 rounds to 2^-52.
            let cells = cast::truncate(value);
            let fraction = cast::truncate((1.0 + (value - cells as f64).abs()) * ONE as f64);
            let magnitude = (i128::from(cells.unsigned_abs()) << BITS) + i128::from(fraction) - ONE;
            return Self(if value < 0.0 { -magnitude } else { magnitude });
        }
        if value.abs() < FAR_CELLS {
            return Self(cast::round(value * ONE as f64));
        }
        let magnitude = FAR + i128::from(value.abs().to_bits());
        Self(if value < 0.0 { -magnitude } else { magnitude })
    }
}

/// The text is not a decimal number, `nan` or `inf`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a number")]
#[non_exhaustive]
pub struct ParseCoordError;

impl FromStr for Coord {
    type Err = ParseCoordError;

    /// Rounds the digits to the nearest 2^-52, ties to even.
    fn from_str(text: &str) -> Result<Self, ParseCoordError> {
        // The f64 checks the syntax and gives the scale, which bounds the loops below.
        let rough: f64 = text.parse().map_err(|_| ParseCoordError)?;
        if !(1e-18..=FAR_CELLS).contains(&rough.abs()) {
            return Ok(Self::from(rough));
        }
        let unsigned = text.trim_start_matches(['+', '-']);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent: i64 = exponent.parse().map_err(|_| ParseCoordError)?;
        let digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        let point = mantissa.find('.').unwrap_or(mantissa.len()) as i64 + exponent;
        let digit = |place: i64| digits.get(cast::index(place)).map_or(0, |digit| i128::from(digit - b'0'));

        let whole = (0..point).fold(0, |sum, place| sum * 10 + digit(place));
        // Dividing by ten from the last digit up floors exactly; one spare bit and `inexact` decide the
        // rounding.
        let (mut halves, mut inexact) = (0, false);
        for place in (point..digits.len() as i64).rev() {
            let scaled = digit(place) * 2 * ONE + halves;
            (halves, inexact) = (scaled / 10, inexact || scaled % 10 != 0);
        }
        let up = halves & 1 == 1 && (inexact || halves & 2 == 2);
        let magnitude = whole * ONE + (halves >> 1) + i128::from(up);
        Ok(Self::from_fixed(if rough < 0.0 { -magnitude } else { magnitude }))
    }
}

impl fmt::Display for Coord {
    /// The fewest digits that read back as the same coordinate.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(fixed) = self.fixed() else {
            return if *self == Self::NAN { f.write_str("nan") } else { write!(f, "{:e}", self.to_f64()) };
        };
        let (whole, fraction) = (fixed.abs() >> BITS, fixed.abs() & (ONE - 1));
        write!(f, "{}{whole}", if fixed < 0 { "-" } else { "" })?;
        if fraction == 0 {
            return Ok(());
        }
        let (mut width, mut scale) = (1, 10);
        loop {
            let decimals = (fraction * scale + ONE / 2) >> BITS;
            if 2 * (decimals * ONE - fraction * scale).abs() < scale {
                return write!(f, ".{decimals:0width$}");
            }
            (width, scale) = (width + 1, scale * 10);
        }
    }
}

impl fmt::Debug for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The binary form, which does not tie stored logs to the layout in memory.
#[derive(Serialize, Deserialize)]
enum Packed {
    /// The fraction's bits are reversed, so that halves and quarters make short varints.
    Exact {
        cell: i128,
        reversed_fraction: u64,
    },
    Other(f64),
}

impl Serialize for Coord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            let packed = self.fixed().map_or(Packed::Other(self.to_f64()), |fixed| Packed::Exact {
                cell: fixed >> BITS,
                reversed_fraction: cast::saturate(fixed & (ONE - 1)).cast_unsigned().reverse_bits()
                    >> (64 - BITS),
            });
            packed.serialize(serializer)
        } else if self.is_finite() {
            RawValue::from_string(self.to_string()).map_err(ser::Error::custom)?.serialize(serializer)
        } else {
            serializer.collect_str(self)
        }
    }
}

impl Coord {
    /// A deserializer that keeps a number's digits knows a coordinate by this newtype name.
    pub(crate) const SERDE_NAME: &str = "redig::Coord";
}

impl<'de> Deserialize<'de> for Coord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserializer.deserialize_newtype_struct(Self::SERDE_NAME, Digits);
        }
        match Packed::deserialize(deserializer)? {
            Packed::Other(value) => Ok(value.into()),
            Packed::Exact { cell, reversed_fraction } => cell
                .checked_mul(ONE)
                .map(|whole| {
                    Self::from_fixed(whole | i128::from(reversed_fraction.reverse_bits() >> (64 - BITS)))
                })
                .ok_or_else(|| de::Error::custom("a coordinate is out of range")),
        }
    }
}

struct Digits;

impl<'de> de::Visitor<'de> for Digits {
    type Value = Coord;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    /// serde_json comes this way, and gives the digits only as a raw value.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Coord, D::Error> {
        self.visit_str(Box::<RawValue>::deserialize(inner)?.get().trim_matches('"'))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Coord, E> {
        text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Coord, E> {
        Ok(value.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_goes_to_the_nearest_step_with_ties_to_even() {
        for exponent in -60..69 {
            for mantissa in
                [1.0, 1.5, 1.25, 1.75, 1.0 + f64::EPSILON, 2.0 - f64::EPSILON, 1.0 + 3.0 * f64::EPSILON, 1.1]
            {
                for value in [mantissa, -mantissa].map(|mantissa| mantissa * f64::from(exponent).exp2()) {
                    assert_eq!(
                        Coord::from(value).fixed(),
                        Some(cast::round(value * ONE as f64)),
                        "{value:e}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_short_ways_agree_with_the_long_ones_on_both_sides_of_their_limits() {
        let steps = [0, 51, 52, 53, 54, 63, 67, 68, 69, 70]
            .into_iter()
            .flat_map(|bits| [-ONE - 1, -1, 0, 1, ONE / 2, ONE + 1].map(|step| (ONE << bits) + step));
        let mut all: Vec<Coord> = steps.flat_map(|fixed| [fixed, -fixed]).map(Coord::from_fixed).collect();
        all.extend([0.0, f64::MAX, f64::MIN, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(Coord::from));
        for &a in &all {
            assert_eq!(a.is_finite(), a.to_f64().is_finite(), "{a}");
            for &b in &all {
                let apart = match (a.fixed(), b.fixed()) {
                    (Some(a), Some(b)) => (a - b) as f64 / ONE as f64,
                    _ => a.to_f64() - b.to_f64(),
                };
                assert!(a.minus(b) == apart || (a.minus(b).is_nan() && apart.is_nan()), "{a} - {b}");
                assert_eq!(a.plus(b), a.far_plus(b), "{a} + {b}");
            }
        }
    }
}
