//! Small languages inside text values, as the operator's Go libraries read them.

pub mod duration;
pub mod ray_version;
pub mod schedule;
pub mod zone;
