//! Between the screen and the world.

use glam::{DVec2, DVec3};

use crate::{
    admit,
    log::{Camera, Depth, Ray, Refusal},
    pipeline::geometry::unit,
    space::Position,
    stage::Frustum,
};

/// A camera's perspective. It works on offsets from the eye, so it is as exact far out as at the origin.
///
/// ```
/// use redig::{log::{Camera, Depth}, pipeline::pick::Projection};
///
/// let camera = Camera::new([i64::MAX - 999, 0, 0]).depth(Depth::Reversed);
/// let projection = Projection::new(&camera)?;
/// let point = projection.unproject([100.0, 50.0], 0.25);
/// let ([x, y], depth) = projection.project(point).unwrap();
/// assert!((x - 100.0).abs() < 1e-9 && (y - 50.0).abs() < 1e-9 && (depth - 0.25).abs() < 1e-9);
/// # Ok::<(), redig::log::Refusal>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    camera: Camera,
    forward: DVec3,
    right: DVec3,
    up: DVec3,
    /// The tangent of half the vertical field of view.
    spread: f64,
}

impl Projection {
    /// Refuses a camera with a NaN, a zero direction, a size that is not above zero, a field of view outside
    /// 0 to 180 degrees, or a far plane that is not beyond the near one.
    pub fn new(camera: &Camera) -> Result<Self, Refusal> {
        admit::lens(camera)?;
        let (forward, up) = unit(camera.look).zip(unit(camera.up)).ok_or(Refusal::Invalid)?;
        let stand_in = if forward.z.abs() < 0.9 { DVec3::NEG_Z } else { DVec3::Y };
        let right = forward.cross(if forward.cross(up).length() < 1e-6 { stand_in } else { up }).normalize();
        Ok(Self {
            camera: *camera,
            forward,
            right,
            up: right.cross(forward),
            spread: libm::tan(camera.fov.to_radians() / 2.0),
        })
    }

    /// The offset to where the line through `pixel` is one cell ahead of the eye.
    fn through(&self, pixel: [f64; 2]) -> DVec3 {
        let half = DVec2::from(self.camera.size) / 2.0;
        let on_screen = (DVec2::from(pixel) - half) / half.y * self.spread;
        self.forward + self.right * on_screen.x - self.up * on_screen.y
    }

    /// The depths of the near and far planes.
    fn depths(&self) -> (f64, f64) {
        match self.camera.depth {
            Depth::ZeroToOne => (0.0, 1.0),
            Depth::NegOneToOne => (-1.0, 1.0),
            Depth::Reversed => (1.0, 0.0),
        }
    }

    /// The ray from the eye through a point of the screen, as far as the far plane, with a direction of
    /// length 1. `None` if the numbers are too large for it to have one.
    pub fn ray(&self, pixel: [f64; 2]) -> Option<Ray> {
        let through = self.through(pixel);
        Some(
            Ray::new(self.camera.at, unit(through)?.into())
                .max((self.camera.far * through.length()).min(f64::MAX)),
        )
    }

    /// The point that lies under `pixel` at a `depth` in the camera's convention.
    pub fn unproject(&self, pixel: [f64; 2], depth: f64) -> Position {
        let (near, far) = self.depths();
        let share = (depth - near) / (far - near);
        // Depth is linear in the reciprocal of the distance ahead, which is the w that a matrix would give.
        let w = (1.0 - share) / self.camera.near + share / self.camera.far;
        self.camera.at.plus((self.through(pixel) / w).to_array())
    }

    /// The pixel and the depth of a point, unless it is not ahead of the eye.
    pub fn project(&self, point: Position) -> Option<([f64; 2], f64)> {
        let offset = DVec3::from(point.minus(self.camera.at));
        let ahead = Some(offset.dot(self.forward)).filter(|ahead| *ahead > 0.0)?;
        let half = DVec2::from(self.camera.size) / 2.0;
        let pixel =
            half + DVec2::new(offset.dot(self.right), -offset.dot(self.up)) / ahead / self.spread * half.y;
        let (near, far) = self.depths();
        let share = (1.0 - self.camera.near / ahead) / (1.0 - self.camera.near / self.camera.far);
        Some((pixel.into(), near + share * (far - near)))
    }

    /// What the camera sees.
    pub fn frustum(&self) -> Frustum {
        let Camera { at, size: [width, height], near, far, .. } = self.camera;
        let plane = |normal: DVec3, offset: f64| normal.extend(offset).to_array();
        let side = |inward: DVec3, spread: f64| {
            plane(unit(self.forward * spread + inward).unwrap_or(self.forward), 0.0)
        };
        let across = width / height * self.spread;
        let screen = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
        Frustum {
            eye: at,
            planes: [
                side(self.right, across),
                side(-self.right, across),
                side(self.up, self.spread),
                side(-self.up, self.spread),
                plane(self.forward, -near),
                plane(-self.forward, far),
            ],
            corners: std::array::from_fn(|corner| {
                (self.through(screen[corner % 4]) * if corner < 4 { near } else { far }).into()
            }),
        }
    }
}
