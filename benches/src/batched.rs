//! Implementations that take their rays a batch at a time.

use std::{cell::RefCell, hint::black_box};

use trailcast::{Ray, Result, Vec3};

use crate::Implementation;

/// The rays in one call.
pub const BATCH_LEN: usize = 1024;

/// A library's call for many rays, with the buffer for its answers.
pub struct Batched<Answer, Cast> {
    state: RefCell<(Cast, Vec<Answer>)>,
    reduce: fn(&Answer) -> Option<f32>,
}

impl<Answer: Clone + Default, Cast: FnMut(&[[Vec3; 2]], &mut [Answer])> Batched<Answer, Cast> {
    /// `cast` answers a batch of origins and directions, and `reduce` makes an answer comparable.
    pub fn new(cast: Cast, reduce: fn(&Answer) -> Option<f32>) -> Self {
        Self { state: RefCell::new((cast, vec![Answer::default(); BATCH_LEN])), reduce }
    }

    fn for_each_batch(&self, rays: &[[Vec3; 2]], mut take: impl FnMut(&[Answer])) {
        let (cast, answers) = &mut *self.state.borrow_mut();
        for batch in rays.chunks(BATCH_LEN) {
            cast(batch, &mut answers[..batch.len()]);
            take(&answers[..batch.len()]);
        }
    }
}

impl<Answer: Clone + Default, Cast: FnMut(&[[Vec3; 2]], &mut [Answer])> Implementation<[Vec3; 2]>
    for Batched<Answer, Cast>
{
    fn answer(&self, ray: &[Vec3; 2]) -> Option<f32> {
        self.answers(&[*ray])[0]
    }

    fn answers(&self, rays: &[[Vec3; 2]]) -> Vec<Option<f32>> {
        let mut all = Vec::new();
        self.for_each_batch(rays, |answers| all.extend(answers.iter().map(self.reduce)));
        all
    }

    fn answer_all(&self, rays: &[[Vec3; 2]]) {
        self.for_each_batch(rays, |answers| _ = black_box(answers));
    }
}

/// One of Trailcast's batch calls. Its time includes making each [`Ray`], as a single ray's does.
pub fn our_batches<Answer: Clone + Default>(
    range: f32,
    cast: impl Fn(&[Ray], &mut [Answer], &mut [u8]) -> Result<()>,
    reduce: fn(&Answer) -> Option<f32>,
) -> impl Implementation<[Vec3; 2]> {
    let mut rays = Vec::new();
    let mut scratch = vec![0; Ray::batch_scratch_bytes(BATCH_LEN)];
    let cast = move |starts: &[[Vec3; 2]], answers: &mut [Answer]| {
        let ray =
            |&[origin, direction]: &[Vec3; 2]| Ray::new(origin, direction, range).expect("a ray");
        rays.clear();
        rays.extend(starts.iter().map(ray));
        cast(&rays, answers, &mut scratch).expect("room");
    };
    Batched::new(cast, reduce)
}
